#!/usr/bin/env bash
# One GPU, then MPI scaling over the whole allocation. This script has not been run under Slurm.
# With trispike-bench on PATH: sbatch --account=.. --partition=.. [--nodes=N --gpus-per-node=G] suite.slurm
#SBATCH --job-name=trispike
#SBATCH --nodes=2
#SBATCH --gpus-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=01:00:00
set -uo pipefail

results=trispike-$SLURM_JOB_ID
nodes=$SLURM_JOB_NUM_NODES
mkdir -p "$results" || exit
status=0

trispike-bench full -o "$results/node.json" --without mpi mpi_gpu || status=1

trispike-bench full -o "$results/mpi.json" --parts mpi --ranks $((nodes * SLURM_CPUS_ON_NODE)) \
  --launcher "srun --cpus-per-task=1 --cpu-bind=threads -n" || status=1

# Kokkos gives each of a node's ranks its own GPU, by SLURM_LOCALID.
trispike-bench full -o "$results/mpi_gpu.json" --parts mpi_gpu --gpus $((nodes * SLURM_GPUS_ON_NODE)) \
  --launcher "srun --ntasks-per-node=$SLURM_GPUS_ON_NODE -n" || status=1

trispike-report "$results"/*.json -o "$results" --plots none && exit $status
