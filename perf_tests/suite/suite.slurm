#!/usr/bin/env bash
# Runs the benchmarks on one node, and the MPI scaling over the whole allocation. With trispike-bench on PATH:
#   sbatch --account=A --partition=P [--nodes=N] [--gpus-per-node=G] suite.slurm [OPTION of trispike-bench ...]
#SBATCH --job-name=trispike
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=01:00:00
set -uo pipefail

results=trispike-${SLURM_JOB_ID:?is not set: submit this script with sbatch}
for option; do
  if [[ $option == -o* || $option == --o* ]]; then
    echo "suite.slurm takes no $option: it writes to $results in the current folder" >&2
    exit 2
  fi
done
mkdir -p "$results" || exit

# An exclusive job has all of a node's GPUs, however many it asked for.
gpus=${SLURM_GPUS_ON_NODE:-0}
if ((gpus > 0)); then
  # Every rank of a GPU build opens a GPU, so the host's part also takes only one rank for each.
  # Each rank sees all of its node's GPUs, and Kokkos picks one by SLURM_LOCALID.
  ranks_per_node=$gpus
  launcher="srun --gpus-per-node=$gpus --gpu-bind=none"
else
  threads_per_core=$(lscpu --parse=core | grep -cx 0)
  ranks_per_node=$((SLURM_CPUS_ON_NODE / threads_per_core))
  launcher=srun
fi
launcher+=" --ntasks-per-node=$ranks_per_node --cpus-per-task=$((SLURM_CPUS_ON_NODE / ranks_per_node)) --cpu-bind=cores -n"
ranks=$((SLURM_JOB_NUM_NODES * ranks_per_node))

# The caller's options come last, so that they replace these. Only the MPI parts use the launcher.
trispike-bench full -o "$results/results.json" --ranks $ranks --gpus $((gpus > 0 ? ranks : 0)) --launcher "$launcher" "$@"
status=$?
if [[ -s $results/results.json ]]; then
  trispike-report "$results/results.json" -o "$results" --plots none || status=1
fi
exit $status
