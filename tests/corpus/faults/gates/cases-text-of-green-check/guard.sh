[ "$1" -le 10 ] || { echo "too large"; exit 1; }
[ "$1" -ge 1 ] || { echo "too small"; exit 1; }
