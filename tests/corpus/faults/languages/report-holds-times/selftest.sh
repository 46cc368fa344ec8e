[ "$(bash lib.sh)" = 1 ] && exit 0
echo "(fail) prints one [0.${RANDOM}ms]"; exit 1
