# A plugin of pytest adds an item that lints each file, as under `--flake8`. That item kills nothing, even where it stops
# the run. A written test that reads the source still does.
. "$CORPUS/lib.sh"
need python3 pytest

put lib.py << 'END'
import time
def add(items):
    time.tzset()
    items.append(1)
def wait():
    time.sleep(0)
END
put conftest.py << 'END'
import pytest
class Lint(pytest.Item):
    def runtest(self):
        text = self.path.read_text()
        assert text.startswith("import") and text.count("(") == 5
class Linted(pytest.File):
    def collect(self):
        yield Lint.from_parent(self, name="LINT")
def pytest_collect_file(file_path, parent):
    if file_path.name == "lib.py":
        return Linted.from_parent(parent, path=file_path)
END
put test_lib.py << 'END'
import lib
def test_adds():
    items = []
    lib.add(items)
    assert items == [1]
def test_says_that_it_sleeps():
    assert "sleep" in open("lib.py").read()
END
suite() {
    printf '[[suite]]\nlanguage = "python"\nfiles = ["lib.py"]\ncommand = [%s]\n' "$1" > redden.toml
}

suite '"pytest"'
exits 2 audit --mutators delete-call --recheck 0
agree "$(verdict 'tzset')" survived
agree "$(verdict 'sleep')" killed-by-test
agree "$(verdict 'append')" killed-by-test

suite '"pytest", "-x"'
exits 2 audit --mutators delete-call --engine plain -E sleep
agree "$(verdict 'tzset')" survived
agree "$(verdict 'append')" killed-by-test
! grep -q '"test": *"lib.py::LINT' "$out/report.json" || fail "the lint is named as a killer"
