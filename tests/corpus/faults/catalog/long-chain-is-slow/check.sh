# A chain of 2,000 operators is within the documented limit of 4,096. `list` must end within 10 s of processor time.
. "$CORPUS/lib.sh"

python3 -c 'print("pub fn f(n: i32) -> i32 { n" + " + 1" * 2000 + " }")' > src/lib.rs
ulimit -t 10
"$REDDEN" list > "$log" || fail "list ended with $?"
[ "$(grep -c 'replace + with -' "$log")" = 2000 ] || fail "not every operator is listed"
