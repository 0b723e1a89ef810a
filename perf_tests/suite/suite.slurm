#!/usr/bin/env bash
# Runs the benchmarks on one node, then the MPI scaling over the whole allocation. With trispike-bench on PATH:
#   sbatch --account=A --partition=P [--nodes=N] [--gpus-per-node=G] suite.slurm [OPTION of trispike-bench ...]
#SBATCH --job-name=trispike
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=01:00:00
set -uo pipefail

results=trispike-$SLURM_JOB_ID
mkdir -p "$results" || exit
status=0

trispike-bench full "$@" -o "$results/node.json" --without mpi mpi_gpu || status=1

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
parts=(mpi)
((gpus == 0)) || parts+=(mpi_gpu)
trispike-bench full "$@" -o "$results/mpi.json" --parts "${parts[@]}" --ranks $ranks --gpus $ranks --launcher "$launcher" || status=1

trispike-report "$results"/*.json -o "$results" --plots none || status=1
exit $status
