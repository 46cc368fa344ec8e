# When no test runs the changed line, verify's finding says so, not only 'check the effect of this call'.
. "$CORPUS/lib.sh"

commit_all
edit src/lib.rs 's/all.push(ms.to_string())/all.extend([ms.to_string()])/'
audit verify --no-search --base HEAD
sed -n '/change-unpinned\]/,/^$/p' "$log" | grep -qi 'no test reaches\|gets to line\|unreached' ||
    fail "no change-unpinned finding says that the line is not reached"
