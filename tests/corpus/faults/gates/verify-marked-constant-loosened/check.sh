# A change that lets in one seat too many, made in a constant that only marked code uses, must BLOCK as it does when
# made in the function.
. "$CORPUS/lib.sh"

commit_all
edit lib.py 's/= 10$/= 11/'
exits 3 audit verify --base HEAD
