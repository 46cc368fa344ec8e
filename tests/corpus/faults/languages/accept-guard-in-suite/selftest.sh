set -e; . ./lib.sh
[ "$(most 1 2)" = 2 ]; echo "ok - larger"
[ "$(most 2 2)" = 2 ]; echo "ok - tie"
