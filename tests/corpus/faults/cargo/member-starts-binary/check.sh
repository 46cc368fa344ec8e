# Member `e2e` starts the binary of `app`, and does not depend on it. Its test counts in both engines.
. "$CORPUS/lib.sh"

for engine in woven plain; do
    audit --mutators operator --engine $engine
    agree "$(verdict '+ with *')" "$(plainly app/src/main.rs 's/n + 2/n * 2/')"
done
