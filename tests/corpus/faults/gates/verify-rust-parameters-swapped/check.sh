# Swapping two parameters of a marked function negates its result, and no test notices. It must not be a PASS.
. "$CORPUS/lib.sh"

commit_all
edit src/lib.rs 's/debit(balance: i32, amount: i32)/debit(amount: i32, balance: i32)/'
exits 3 audit verify --no-search --base HEAD --fail-on warn
