#!/usr/bin/env bash
# Prints TAP, so that redden can name the check that was red.
file=$(mktemp)
printf 12345 > "$file"
failed=0

expect() {
    bash check-size.sh "$3" "$4" 2> /dev/null
    if [ $? = "$2" ]; then echo "ok - $1"; else echo "not ok - $1" && failed=1; fi
}

expect "a small file passes" 0 "$file" 9
expect "a large file is refused" 1 "$file" 2
expect "a missing file is refused" 2 "$file.gone" 9
rm "$file"
exit $failed
