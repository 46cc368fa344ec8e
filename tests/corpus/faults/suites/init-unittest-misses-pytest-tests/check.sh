# The project's tests are for pytest, which its Python lacks just now, as when Poetry keeps the environment elsewhere.
# `init` must not settle for unittest, which runs only some of them, so that well-tested code is said to survive.
. "$CORPUS/lib.sh"

python3 -m venv --without-pip "$work/bare" || cannot_run "Python has no venv"
put pyproject.toml << 'END'
[tool.pytest.ini_options]
testpaths = ["tests"]
END
put fares.py << 'END'
def child(fare):
    return fare // 2


def group(fare, people):
    return fare * people
END
put tests/__init__.py < /dev/null
put tests/test_child.py << 'END'
import unittest
from fares import child


class Child(unittest.TestCase):
    def test_half(self):
        self.assertEqual(child(10), 5)
END
put tests/test_group.py << 'END'
from fares import group


def test_group():
    assert group(10, 3) == 30
END
PATH=$work/bare/bin:$PATH exits 0 redden init
says 'the suite for python is commented out'
says 'No module named pytest'

# With no settings and no plain function, only the run shows that unittest passes over a class.
rm pyproject.toml redden.toml
put tests/test_group.py << 'END'
from fares import group


class TestGroup(object):
    def test_three(self):
        assert group(10, 3) == 30
END
PATH=$work/bare/bin:$PATH exits 0 redden init
says 'the suite for python is commented out'
