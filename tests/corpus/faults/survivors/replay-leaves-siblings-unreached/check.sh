# After replay kills the id of a 'no test reaches f' entry, the report must not go on saying that no test reaches f.
. "$CORPUS/lib.sh"

exits 2 audit
id=$(sed -n 's/.*= id: //p' "$log" | head -n 1)
printf '#[test]\nfn fee_is_exact() { assert_eq!(fee(5), 22); }\n' >> src/lib.rs
exits 0 audit replay "$id"
exits 0 redden report -o "$out"
never_says 'no test reaches'
