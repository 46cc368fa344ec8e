# No assertion on the existing input can kill this, so the advice must not be to add one.
. "$CORPUS/lib.sh"

exits 2 audit --mutators text
never_says 'Add an assertion'
