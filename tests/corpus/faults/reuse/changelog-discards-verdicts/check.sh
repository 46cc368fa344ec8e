# Only CHANGELOG.md changes, which no code or test names or opens. The last run's verdicts must be reused.
. "$CORPUS/lib.sh"

cargo generate-lockfile -q --offline
commit_all
exits 2 audit
echo '- Fix a typo.' >> CHANGELOG.md
commit_all
exits 2 audit
[ "$(reported '["reused"]')" = 2 ] || fail "the two verdicts were not reused"
