# `uv run` installs the project from the folder that it runs in. Confined or not, and named by the command or started
# by a script, it must test the copy's code and leave the user's environment as it was.
. "$CORPUS/lib.sh"
need uv

UV_PYTHON=$(python3 -c 'import sys; print(sys.executable)')
export UV_PYTHON UV_CACHE_DIR=$work/uv UV_OFFLINE=1
uv init --quiet --lib --name tiny --build-backend uv --vcs none --author-from none . || cannot_run "uv init failed"
printf 'def double(n):\n    return n * 2\n' > src/tiny/__init__.py
put test_tiny.py << 'END'
import unittest, tiny


class Tiny(unittest.TestCase):
    def test_double(self):
        self.assertEqual(tiny.double(3), 6)
END
echo 'uv sync && uv run python -m unittest' > test.sh
uv run --quiet python -m unittest 2> "$log" || cannot_run "the project is red"
cp -a .venv "$work/before"

for command in '"uv", "run", "python", "-m", "unittest"' '"bash", "test.sh"'; do
    printf '[[suite]]\nlanguage = "python"\nfiles = ["src/**/*.py"]\ncommand = [%s]\n' "$command" > redden.toml
    for confinement in "" --no-confine; do
        exits 0 audit --mutators operator --fresh $confinement
        agree "$(verdict 'in double')" killed-by-test/assertion
        diff -r --no-dereference "$work/before" .venv || fail "[$command] $confinement changed the user's .venv"
    done
done
