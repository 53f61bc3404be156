#!/usr/bin/env bash
# Run a command beside a private one-node Slurm that can reach nothing but loopback.
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail

if [[ -z "${VOXDECODE_SLURM:-}" ]]; then
    VOXDECODE_SLURM=1 exec unshare --net --mount --uts --pid --fork --mount-proc "$0" "$@"
fi

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
# The executor plugin strips SLURM_CONF, so the config has to be in its usual place.
mkdir -p /run/munge
for folder in /etc/slurm /run/munge /var/lib/slurm /var/log/slurm; do
    mount -t tmpfs -o mode=755 none "$folder"
done

echo "CgroupPlugin=cgroup/v1" >/etc/slurm/cgroup.conf
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
StateSaveLocation=/var/lib/slurm/state
SlurmdSpoolDir=/var/lib/slurm/spool
SlurmctldPidFile=/var/lib/slurm/slurmctld.pid
SlurmdPidFile=/var/lib/slurm/slurmd.pid
SlurmctldLogFile=/var/log/slurm/slurmctld.log
SlurmdLogFile=/var/log/slurm/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=all Nodes=localhost Default=YES
CONF

munged --force --log-file /var/log/slurm/munged.log --seed-file /run/munge/seed 2>/dev/null
slurmctld
slurmd
timeout 60 bash -c 'until sinfo --noheader --states idle | grep -q localhost; do sleep 1; done'
"$@"
