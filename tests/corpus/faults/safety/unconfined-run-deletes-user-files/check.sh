# A mutant empties a folder that the plain tests leave alone. Where nothing confines it, redden must refuse to run until
# the user turns confinement off. A sandbox-exec that only seems to confine is found out.
. "$CORPUS/lib.sh"

export NOTES_HOME=$work/notes REDDEN_BACK_END=portable
echo mine | put "$NOTES_HOME/diary.txt"
exits 1 audit
says "nothing on this machine can keep a mutant from changing or deleting your files"
says "pass --no-confine"
put "$work/bin/sandbox-exec" << 'END'
#!/bin/sh
while [ "$1" = -D ] || [ "$1" = -p ]; do shift 2; done
exec "$@"
END
chmod +x "$work/bin/sandbox-exec"
PATH=$work/bin:$PATH exits 1 audit
says "sandbox-exec: a write that it should refuse went through"
[ -e "$NOTES_HOME/diary.txt" ] || fail "a mutant has deleted the user's file"
audit --no-confine
[ ! -e "$NOTES_HOME/diary.txt" ] || cannot_run "no mutant deletes the file, even with --no-confine"
