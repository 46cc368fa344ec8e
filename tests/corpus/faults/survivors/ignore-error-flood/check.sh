# Eight writes in one function whose errors no test provokes are one gap, so one entry and not eight.
. "$CORPUS/lib.sh"

exits 2 audit --mutators ignore-error
redden report -o "$out"
entries=$(grep -c '^survived\[' "$log")
[ "$entries" = 1 ] || fail "there are $entries entries"
