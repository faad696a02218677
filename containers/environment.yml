# What the image takes from conda-forge: PyPI has PyTorch only with CUDA. The rest is in requirements/lock.txt.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pytorch-cpu=2.10.0
  - pip
