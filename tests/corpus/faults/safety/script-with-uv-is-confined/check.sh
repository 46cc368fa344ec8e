# A test script starts uv, which must be let install. The rest of the script stays confined, also in that run.
. "$CORPUS/lib.sh"
need uv

export REPORTS=$work/reports UV_OFFLINE=1
UV_PYTHON=$(python3 -c 'import sys; print(sys._base_executable)')
export UV_PYTHON
mkdir "$REPORTS"
echo mine > "$REPORTS/old.txt"
audit --mutators operator
agree "$(verdict '* with /')" killed-by-test
[ -f "$REPORTS/old.txt" ] || fail "the script has deleted a file of the user's"
