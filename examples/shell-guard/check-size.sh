#!/usr/bin/env bash
# Refuses a file that is missing, or larger than a limit: check-size.sh FILE BYTES

# @invariant size-limit: no file larger than the limit passes
check() {
    if [ ! -f "$1" ]; then
        echo "missing: $1" >&2
        exit 2
    fi
    if [ "$(wc -c < "$1")" -gt "$2" ]; then
        echo "too large: $1" >&2
        exit 1
    fi
}

check "$1" "$2"
