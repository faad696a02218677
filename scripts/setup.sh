#!/usr/bin/env bash
# Installs what a goal of make needs and does not find.   usage: setup.sh demo|test|benchmark
set -euo pipefail
cd "$(dirname "$0")/.."

goal=${1:-demo}
venv=$PWD/.venv
# One behind the newest, for which Pyrodigal has no wheel.
PYTHON_VERSION=$(<.python-version)
NEWEST_NEXTFLOW=25.04.4
OLDEST_NEXTFLOW=24.10.0
CONDA_LINE="conda create -n asmaudit -c conda-forge -c bioconda python=$PYTHON_VERSION pytorch-cpu bowtie2 samtools diamond art minimap2 bwa megahit spades mmseqs2 smalt mummer openjdk=25 maven procps-ng"

say() { echo "setup: $*" >&2; }
has() { command -v "$1" >/dev/null; }
is_packaged() { [[ -n $(apt-cache show "$1" 2>/dev/null) ]]; }
is_at_least() { [[ -n $1 && $(printf '%s\n' "$1" "$2" | sort -V | head -1) == "$2" ]]; }

is_locked_python() { [[ $("$1" -V 2>/dev/null) == "Python $PYTHON_VERSION."* ]]; }
can_make_venv() { "$1" -c 'import ensurepip' 2>/dev/null; }

# Gives the full path, because make puts .venv first on PATH, where the bare name soon means another Python.
find_python() {
    for python in python3 "python$PYTHON_VERSION"; do
        is_locked_python "$python" && can_make_venv "$python" && command -v "$python" && return
    done
    return 1
}

# For systems that package only older Pythons, such as Debian 13 and Ubuntu 24.04.
download_python() {
    local tools=$venv/share/python
    say "downloading Python $PYTHON_VERSION with uv"
    python3 -m venv "$tools" &&
        "$tools/bin/pip" install -q --disable-pip-version-check -r requirements/uv.txt &&
        UV_SYSTEM_CERTS=1 "$tools/bin/uv" python install -q --no-bin --install-dir "$tools/builds" "$PYTHON_VERSION" &&
        UV_PYTHON_INSTALL_DIR=$tools/builds "$tools/bin/uv" python find --system --managed-python "$PYTHON_VERSION"
}

has_java() { is_at_least "$(java -version 2>&1 | sed -n 's/.*version "\([0-9]*\).*/\1/p')" 17; }

has_own_nextflow() {
    local found
    found=$(type -aP nextflow | grep -vxF "$venv/bin/nextflow" | head -1) || return 1
    is_at_least "$("$found" -v 2>/dev/null | sed -n 's/^nextflow version \([0-9.]*\).*/\1/p')" "$OLDEST_NEXTFLOW"
}

install_programs() {
    local wanted=(minimap2:minimap2 bowtie2:bowtie2 samtools:samtools diamond:diamond-aligner art_illumina:art-nextgen-simulation-tools ps:procps)
    [[ $goal != demo ]] && wanted+=(bwa:bwa megahit:megahit reapr:reapr smalt:smalt)
    [[ $goal == test ]] && wanted+=(mmseqs:mmseqs2 dnadiff:mummer chromium:chromium)
    [[ $goal == benchmark ]] && wanted+=(prodigal:prodigal hmmsearch:hmmer spades.py:spades velveth:velvet miniasm:miniasm racon:racon wtdbg2:wtdbg2 flye:flye)
    local missing=()
    for pair in "${wanted[@]}"; do
        has "${pair%:*}" || missing+=("${pair#*:}")
    done
    if [[ ! -x $venv/bin/python ]] && ! find_python >/dev/null && ! can_make_venv python3; then
        missing+=("python$PYTHON_VERSION-venv")
    fi
    # LightGBM's wheel links against it.
    [[ -n ${CONDA_PREFIX:-} ]] || /sbin/ldconfig -p | grep libgomp.so.1 >/dev/null || missing+=(libgomp1)
    if ((${#nextflow_versions[@]})); then
        has_java || missing+=(openjdk-25-jre-headless)
        has mvn || missing+=(maven)
    fi
    ((${#missing[@]})) || return 0

    local as_root=()
    if ((EUID)) && has sudo && has apt-get && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
        as_root=(sudo)
    elif ((EUID)) || ! has apt-get; then
        say "cannot install, for want of root or apt. Missing, by their Debian names: ${missing[*]}"
        say "Ask for those, or run the next line, then 'conda activate asmaudit' and make again:"
        echo "    $CONDA_LINE" >&2
        exit 1
    fi
    "${as_root[@]}" apt-get update -qq
    # Older releases lack these versions. Their own Python serves to download ours, and Nextflow runs on their Java.
    is_packaged "python$PYTHON_VERSION-venv" || missing=("${missing[@]/python$PYTHON_VERSION/python3}")
    is_packaged openjdk-25-jre-headless || missing=("${missing[@]/openjdk-25-jre/default-jre}")
    say "installing ${missing[*]}"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        ca-certificates "${missing[@]}" >/dev/null
}

make_venv() {
    local python beside_torch
    if ! python=$(find_python || download_python); then
        say "Python $PYTHON_VERSION is missing. Run the next line, then 'conda activate asmaudit' and make again:"
        echo "    $CONDA_LINE" >&2
        exit 1
    fi
    "$python" -m venv "$venv"
    # Not --system-site-packages, which would miss a PyTorch in another virtual environment.
    if beside_torch=$("$python" -c 'import torch; print(torch.__path__[0] + "/..")' 2>/dev/null); then
        echo "$beside_torch" >"$venv/lib/python$PYTHON_VERSION/site-packages/existing-pytorch.pth"
    fi
}

install_python_packages() {
    local stamp
    stamp=$(cat .python-version pyproject.toml requirements/*.txt | cksum)
    [[ $(cat "$venv/.stamp" 2>/dev/null) == "$stamp $venv" ]] && return
    if ! is_locked_python "$venv/bin/python"; then
        say ".venv holds $("$venv/bin/python" -V), and the packages are locked for $PYTHON_VERSION. Remove it and make again."
        exit 1
    fi
    say "installing Python packages into .venv"
    if [[ ! -x $venv/bin/uv ]]; then
        "$venv/bin/python" -m ensurepip >/dev/null
        "$venv/bin/python" -m pip install -q --disable-pip-version-check --ignore-installed -r requirements/uv.txt
    fi
    local locks=(-r requirements/lock.txt -r requirements/dev.txt)
    if "$venv/bin/python" -c 'import torch' 2>/dev/null; then
        say "keeping the PyTorch that is already there"
    else
        locks+=(-r requirements/torch.txt)
    fi
    uv_install "$venv" --compile-bytecode --no-deps "${locks[@]}" -e .
    echo "$stamp $venv" >"$venv/.stamp"
}

# The system's certificates, so that it works wherever pip and apt do.
uv_install() { UV_SYSTEM_CERTS=1 "$venv/bin/uv" pip install -q --python "$1" "${@:2}"; }

# Apart from the rest, because QUAST needs an old setuptools, which also stands in for the distutils that it imports.
install_quast() {
    [[ -x $venv/bin/metaquast.py ]] || has metaquast.py && return
    say "installing QUAST"
    "$venv/bin/uv" venv -q --allow-existing --python "$venv/bin/python" "$venv/share/quast"
    uv_install "$venv/share/quast" -r requirements/quast-build.txt
    uv_install "$venv/share/quast" --no-build-isolation --no-deps quast==5.2.0
    ln -sf ../share/quast/bin/metaquast.py "$venv/bin/"
}

# Of ResMiCo only the weights are read, so a wheel for another Python will do, and nothing is compiled.
install_resmico_and_keras() {
    local site=$venv/lib/python$PYTHON_VERSION/site-packages
    [[ -d $site/resmico ]] || uv_install "$venv" --no-deps --only-binary :all: --target "$site" \
        --python-version 3.10 --python-platform x86_64-manylinux_2_31 resmico==1.2.2
    uv_install "$venv" --no-deps -r requirements/tensorflow.txt
}

install_nextflow() {
    for version in "${nextflow_versions[@]}"; do
        if [[ ! -x $venv/bin/nextflow-$version ]]; then
            say "installing Nextflow $version from Maven Central"
            mvn -q -B -f scripts/nextflow/pom.xml -P "$version" \
                org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies \
                -DincludeScope=runtime -DoutputDirectory="$venv/share/nextflow-$version"
        fi
        install -m 755 scripts/nextflow/launcher.sh "$venv/bin/nextflow-$version"
    done
    rm -f "$venv/bin/nextflow"
    $use_own_nextflow || ln -s "nextflow-$NEWEST_NEXTFLOW" "$venv/bin/nextflow"
}

use_own_nextflow=false
nextflow_versions=("$NEWEST_NEXTFLOW")
if has_own_nextflow; then
    use_own_nextflow=true
    nextflow_versions=()
fi
[[ $goal == test ]] && nextflow_versions=("$NEWEST_NEXTFLOW" "$OLDEST_NEXTFLOW")

# The three installers mostly wait for downloads, so they run side by side. Debian's goes first if it may ask for a
# password, or must bring what the others run on.
pending=()
if ((EUID == 0)) && find_python >/dev/null && has_java && has mvn; then
    install_programs &
    pending+=($!)
else
    install_programs
fi
[[ -x $venv/bin/python ]] || make_venv
install_nextflow &
pending+=($!)
install_python_packages
if [[ $goal != demo ]]; then
    install_quast
    install_resmico_and_keras
fi
for job in "${pending[@]}"; do
    wait "$job"
done
