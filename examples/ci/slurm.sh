#!/usr/bin/env bash
# slurm.sh PROJECT OUT [SHARDS]: audits PROJECT as a Slurm job array, and merges the shards in a job
# that depends on it. OUT must be on a file system that all nodes share. Prints the two job ids.
set -euo pipefail
project=$(realpath "$1") out=$(realpath -m "$2") shards=${3:-4}
mkdir -p "$out"

array=$(sbatch --parsable --array="0-$((shards - 1))" --requeue --output="$out/shard-%a.log" \
    /dev/stdin "$project" "$out" << 'END'
#!/bin/sh
cargo redden -d "$1" --shard auto -j "${SLURM_CPUS_PER_TASK:-1}" -o "$2/shard-$SLURM_ARRAY_TASK_ID"
END
)
# Where there are several clusters, sbatch prints `ID;CLUSTER`.
array=${array%%;*}
# `afterany`, since a shard with survivors exits 2. The merge names any shard that is missing.
merge=$(sbatch --parsable --dependency="afterany:$array" --output="$out/merge.log" \
    /dev/stdin "$out" << 'END'
#!/bin/sh
cargo redden merge "$1"/shard-*/ -o "$1/merged"
END
)
echo "$array ${merge%%;*}"
