# A survivor in an arm of another crate's macro is unreached if that arm never ran, though the call did.
. "$CORPUS/lib.sh"

exits 2 audit --mutators operator --recheck 0
agree "$(verdict '* with + in price')" survived/reached
agree "$(verdict '% with +')" survived/unreached
agree "$(verdict '/ with *')" survived/unreached
agree "$(verdict '* with + in fee')" survived/reached
never_says 'a build of its own'
