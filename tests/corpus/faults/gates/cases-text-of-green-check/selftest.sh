bad=0
check() { if [ "$(bash guard.sh "$1")" = "$2" ]; then echo "PASS $2"; else echo "FAIL $2"; bad=1; fi; }
check 11 "too large"
check 0 "too small"
exit $bad
