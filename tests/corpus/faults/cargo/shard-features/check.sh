# Cargo joins the features of the packages that one command names. A shard names fewer packages than the whole
# audit, and must still give its verdicts.
. "$CORPUS/lib.sh"

for shard in 0 1; do
    out=$work/shard-$shard audit --mutators classic -F 'replace \* with \+|replace / with %' --shard $shard/2
done
"$REDDEN" merge "$work"/shard-{0,1} -o "$out" > "$log" 2>&1
agree "$(verdict '* with +')" "$(plainly a/src/lib.rs 's/n \* 3/n + 3/')"
