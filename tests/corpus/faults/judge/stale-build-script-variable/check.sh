# A dependency's build script reads a variable. It changes, so the old survivor must not be reused.
. "$CORPUS/lib.sh"

cd p || exit
audit --mutators boundary
agree "$(verdict '>= with >')" survived
export DEP_LIMIT_X=2
audit --mutators boundary
agree "$(verdict '>= with >')" "$(plainly src/lib.rs 's/>= 2/> 2/')"
