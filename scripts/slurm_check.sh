#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs a sample sheet through it, and kills a task and then the head job on the way.
# The resumed run must give the tables of a local one. It needs root and Debian's slurm-wlm, and is for a spare machine.
#   usage: slurm_check.sh SAMPLESHEET NEW_FOLDER
set -euo pipefail
project=$(realpath "$(dirname "$0")/..")
sheet=$(realpath "$1")
mkdir "$2"
cd "$2"
export PATH=$project/.venv/bin:$PATH SLURM_CONF=$PWD/slurm.conf NXF_ANSI_LOG=false

mkdir state spool
cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$PWD/munge.socket
SlurmUser=root
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=8000
PartitionName=main Nodes=localhost Default=YES
END
cat >site.config <<END
process.resourceLimits = [cpus: 1, memory: 8.GB, time: 1.h]
executor { pollInterval = '1s'; queueStatInterval = '5s'; exitReadTimeout = '10s' }
END

trap 'scancel --me || true; kill $(jobs -p) 2>/dev/null' EXIT
mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --socket "$PWD/munge.socket" --pid-file "$PWD/munge.pid" \
    --seed-file "$PWD/munge.seed" &>munge.log &
sleep 1
slurmctld -D &>slurmctld.log &
slurmd -D -N localhost &>slurmd.log &
timeout 60 bash -c 'until sinfo -h -o %t 2>/dev/null | grep -qx idle; do sleep 1; done'

running() {
    timeout 900 bash -c "until squeue -h -t R -o '%i %j' | grep -m1 $1; do sleep 0.2; done" | cut -d' ' -f1
}
pipeline=(nextflow run "$project" --input "$sheet")
on_slurm=("${pipeline[@]}" -profile slurm -c site.config --outdir slurm)

"${on_slurm[@]}" >first.log &
head_job=$!
scancel --signal=KILL "$(running MAP_READS)"
running PREDICT_CONTIGS >/dev/null
kill -KILL $head_job
wait $head_job || true
grep 'Execution is retried' first.log

"${on_slurm[@]}" -resume >resumed.log
echo "Taken over from the killed run: $(grep -c CACHED slurm/pipeline_info/trace.tsv) tasks"
mkdir native
(cd native && "${pipeline[@]}" --outdir . >../native.log)
(cd slurm && find . \( -name '*.tsv' -o -name '*.bed*' \) ! -path './pipeline_info/*' -print0) |
    xargs -0 -I{} cmp slurm/{} native/{}
echo "The tables equal those of a local run."
