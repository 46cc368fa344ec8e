# Removing an access decorator from a marked function, which no test notices, must not be a PASS.
. "$CORPUS/lib.sh"

commit_all
edit lib.py '/^@admin_only/d'
exits 3 audit verify --base HEAD --fail-on warn
