# Two shards ran with different contents of a fixture file. `merge` must refuse them.
. "$CORPUS/lib.sh"

out=$work/0 audit --mutators operator,integer --shard 0/2
echo 3 > n.txt
out=$work/1 audit --mutators operator,integer --shard 1/2
exits 1 redden merge "$work/0" "$work/1" -o "$out"
says different
