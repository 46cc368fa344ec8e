# A mutant turns a loop that writes 192 KiB to a temp file into one that never ends. It must be stopped before it has
# put 2 GiB on the disk, where the test has a fuse of its own. So too in a file system that is kept in memory. On a disk
# that fills up first there is no verdict, and the audit goes on.
. "$CORPUS/lib.sh"

need unshare mount
endless=(--recheck 0 -F 'delete blocks -= 1')
exits 0 audit "${endless[@]}"
agree "$(verdict 'delete blocks')" killed-by-test/memory
grep -q 'the limit is 4 times what it writes in the baseline, and at least 1 GiB' "$out/report.json" ||
    fail "the evidence does not state the limit"
mkdir "$work/tmp"
with_temp_of() {
    # shellcheck disable=SC2016
    TMPDIR=$work/tmp unshare -rm sh -c 'mount -t tmpfs -o "size=$0" none "$TMPDIR" && exec "$@"' "$1" \
        "$REDDEN" -o "$out" -j 1 --fresh "${endless[@]}" "${@:2}" > "$log" 2>&1
}
exits 0 with_temp_of 1g --write-limit 100MiB
agree "$(verdict 'delete blocks')" killed-by-test/memory
exits 5 with_temp_of 32m
agree "$(verdict 'delete blocks')" inconclusive/wrong-reason
grep -q 'a disk filled up' "$out/report.json" || fail "the full disk is not named"
