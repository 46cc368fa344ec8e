# A Python project with a helper script in a dot folder: init must not write a live suite whose test.sh does not exist,
# because every later command then fails.
. "$CORPUS/lib.sh"

exits 0 redden init
! grep -v '^#' redden.toml | grep 'test\.sh' || fail "init wrote a suite that runs test.sh"
