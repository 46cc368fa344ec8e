# A src layout with `pip install -e`, which leaves a .pth file in the environment. The tests must get the copy's code.
. "$CORPUS/lib.sh"

python3 -m venv --without-pip .venv || cannot_run "python3 cannot make an environment"
echo "$PWD/src" > "$(echo .venv/lib/python*/site-packages)/pkg.pth"
PATH=$PWD/.venv/bin:$PATH exits 0 audit
