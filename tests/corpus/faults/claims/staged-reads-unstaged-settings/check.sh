# A staged change to marked code is untested, and an edit of redden.toml that is not staged turns the rule off.
# `verify --staged` judges the index, so it must block as it would on that commit.
. "$CORPUS/lib.sh"

commit_all
edit sizes.py 's/5/6/'
git add sizes.py
printf '\n[levels]\ninvariant-unpinned = "off"\nchange-unobserved = "off"\n' >> redden.toml
exits 3 audit verify --staged --mutators boundary
exits 3 audit verify --staged --mutators boundary --config redden.toml
git add redden.toml
exits 0 audit verify --staged --mutators boundary
git rm -q --cached redden.toml
exits 1 audit verify --staged --mutators boundary
says "redden.toml is not in git's index"
