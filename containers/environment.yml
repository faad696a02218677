# The one list of what a task needs, for `-profile conda` and for both images. The images take the conda-forge
# packages and the locked Python packages from here, and Debian's builds of the Bioconda programs.
name: asmaudit
channels:
  - conda-forge
  - bioconda
dependencies:
  - conda-forge::python=3.14
  - conda-forge::pytorch-cpu=2.10.0
  - conda-forge::pip
  - bioconda::art>=2016.06.05 # Debian: art-nextgen-simulation-tools
  - bioconda::bowtie2>=2.5.0 # Debian: bowtie2
  - bioconda::diamond>=2.1.3 # Debian: diamond-aligner
  - bioconda::minimap2>=2.24 # Debian: minimap2
  - bioconda::samtools>=1.16.1 # Debian: samtools
  - bioconda::smalt>=0.7.6 # Debian: smalt
  - pip:
      - -r ../requirements/lock.txt
      - ..
