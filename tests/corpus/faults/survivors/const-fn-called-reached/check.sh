# A const fn whose constant no test reads must not be reported as reached, with advice to add an assertion.
. "$CORPUS/lib.sh"

exits 2 audit -F shade --mutators body
never_says 'survived[reached]'
