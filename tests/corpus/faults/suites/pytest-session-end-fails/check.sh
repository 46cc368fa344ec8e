# A plugin fails the run in `pytest_sessionfinish`, as syrupy does for a snapshot that was not used. A mutant that makes
# pytest exit 1 in this way must not be called a survivor.
. "$CORPUS/lib.sh"

need pytest
exits 0 audit --mutators operator --recheck 0
agree "$(verdict '+ with -')" killed-by-test
