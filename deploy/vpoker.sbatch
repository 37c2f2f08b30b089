#!/usr/bin/env bash
# One vpoker command on a Slurm allocation, with a Dask worker for each task. Submit it with vpoker on your PATH:
#   sbatch --ntasks 100 deploy/vpoker.sbatch sweep big.sweep.toml --out /shared/poker --direct-write
#SBATCH --job-name=vpoker
#SBATCH --mem-per-cpu=3G
set -euo pipefail

host=$(hostname)
port=$((20000 + SLURM_JOB_ID % 10000)) # Two jobs may share a node.
quiet=(--no-dashboard --dashboard-address 127.0.0.1:0)
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
# Dask would have glibc hand back freed memory at once, which doubles the CPU that a unit takes.
# With more than one arena, the thread that runs units would get a heap of its own, which keeps nothing.
export MALLOC_ARENA_MAX=1 MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_MMAP_THRESHOLD_=33554432

dask scheduler --host "$host" --port "$port" "${quiet[@]}" &
srun dask worker "tcp://$host:$port" --nthreads 1 --memory-limit "${SLURM_MEM_PER_CPU}MiB" "${quiet[@]}" &
vpoker "$@" --scheduler "tcp://$host:$port" --cluster-timeout 300
