# After `sbatch --array=2` Slurm sets the array's MIN to 2 and its COUNT to 1. Sending a lost shard again must judge
# that shard, or be refused.
. "$CORPUS/lib.sh"

export SLURM_ARRAY_TASK_{ID,MIN,MAX}=2 SLURM_ARRAY_TASK_{STEP,COUNT}=1
audit --mutators classic --shard auto/4
[ $? != 1 ] || exit 0
index=$(reported '["shard"]["index"]')
[ "$index" = 2 ] || fail "task 2 judged shard $index of 4"
