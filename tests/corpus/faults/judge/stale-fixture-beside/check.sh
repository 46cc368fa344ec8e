# A test reads a fixture beside the project, through the parent of CARGO_MANIFEST_DIR, and git does not track it.
# The file changes, so the old survivor must not be reused.
. "$CORPUS/lib.sh"

cd rust || exit
audit --mutators operator
agree "$(verdict '* with +')" survived
echo 6 > ../fixtures/least.txt
audit --mutators operator
agree "$(verdict '* with +')" "$(plainly src/lib.rs 's/n \* 2/n + 2/')"
