# A test reads a source file as text, to see that a documented code is in it. The plain command is red when that text is
# edited, so the mutant must not be a survivor.
. "$CORPUS/lib.sh"

exits 2 audit --mutators text --recheck 0
agree "$(verdict 'E101')" killed-by-test
