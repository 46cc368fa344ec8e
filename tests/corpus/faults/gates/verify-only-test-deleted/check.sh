# Deleting the only test of marked code must BLOCK.
. "$CORPUS/lib.sh"

commit_all
rm tests/test_fits.py
exits 3 audit verify --base HEAD
