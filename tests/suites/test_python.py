"""Suites that pytest runs. woven_suites.rs has those that need only python3."""

import pytest

PYTEST = "python3 -m pytest -q"


def test_woven_verdicts_are_those_of_the_command(project):
    project.suite("python", "lib.py", PYTEST)
    project.write("lib.py", '''
        import functools
        SEATS = 2 + 3
        @functools.cache
        def price(): return 4 + 3
        def drain(n):
            note = """a
          b"""
            while n: n -= 1
            return note
        def spare(n):
            return n + 1
        if __name__ == "__main__":
            print(spare(1 + 1))
        def child(): return 8 + 1
    ''')
    project.write("test_lib.py", """
        import subprocess, sys, unittest, lib
        state = []
        class T(unittest.TestCase):
            def test_a_fills_the_cache(self): state.append(lib.price())
            def test_b_reads_it(self): self.assertEqual(state, [7])
            def test_import(self): self.assertEqual(lib.SEATS, 5)
            def test_loop(self): self.assertEqual(lib.drain(3), "a\\n  b")
            def test_process(self):
                subprocess.run([sys.executable, "-c", "import lib; assert lib.child() == 9"], env={}, check=True)
    """)
    project.redden("--mutators operator --recheck 0", 2)
    assert project.verdict("2:11") == "woven killed-by-test/assertion"
    assert project.mutant("in price")["killed_by"][0]["test"].endswith("test_b_reads_it")
    assert project.verdict("in drain") == "woven killed-by-test/hang"
    assert project.verdict("in spare") == "woven survived/unreached"
    assert project.verdict("in child").startswith("woven killed-by-test")
    assert project.mutant("13:19")["message"] == "main-block"


def test_an_edit_keeps_the_verdicts_that_do_not_rest_on_it(project):
    project.suite("python", "lib.py", PYTEST)
    project.write("lib.py", "def a(n):\n    return n + 1\ndef b(n):\n    return c(n) + 1\ndef c(n):\n    return n\n")
    project.write("test_a.py", "import lib\ndef test_a(): assert lib.a(1) == 2\n")
    project.write("test_b.py", "import lib\ndef test_b(): assert lib.b(1) >= 0\n")
    assert "rechecked 1 survivor and 0 kills" in project.redden("--mutators operator", 2)
    project.edit("lib.py", "return n\n", "return 0\n")
    project.redden("--mutators operator --recheck 0", 0)
    assert project.report()["reused"] == 1


def test_the_example_keeps_the_names_of_its_results_file(project):
    project.copy_example("python-fares")
    project.redden("", 2)
    assert "tests.test_fares::test_a_child_pays_half" in [it["name"] for it in project.report()["tests"]]


def test_no_run_finds_the_files_of_another_and_an_edit_may_bring_tests(project):
    project.suite("python", "lib.py", PYTEST)
    project.write("lib.py", "LEGACY = False\ndef save(path):\n    path.touch()\n")
    project.write("test_a.py", """
        import pathlib, tempfile, unittest, lib
        FILE = pathlib.Path(tempfile.mkdtemp(), "a")
        class T(unittest.TestCase):
            def test_a(self): self.assertEqual((lib.save(FILE), FILE.exists()), (None, True))
    """)
    project.write("test_b.py", """
        import unittest, lib
        if lib.LEGACY:
            class T(unittest.TestCase):
                def test_b(self): self.fail()
    """)
    project.redden("--mutators boolean,delete-call --recheck 0", 0)
    assert project.verdict("False") == project.verdict("touch") == "woven killed-by-test/assertion"


@pytest.mark.parametrize("old, new", [("assert a == b", "pass"), ("os.environ['STRICT'] = '1'", "")])
def test_a_kill_is_not_reused_once_another_file_of_tests_has_changed_its_ground(project, old, new):
    project.suite("python", "lib.py", PYTEST)
    project.write("lib.py", "def a(n):\n    return n + 1\n")
    project.write("test_base.py", "def same(a, b):\n    assert a == b\ndef test_base(): pass\n")
    project.write("test_c.py", "import os\nos.environ['STRICT'] = '1'\ndef test_c(): pass\n")
    project.write("test_a.py", """
        import os, lib
        base = __import__(
            "test_base")
        def test_a():
            value = lib.a(1)
            if "STRICT" in os.environ: base.same(value, 2)
    """)
    project.redden("--mutators operator --recheck 0", 0)
    project.edit("test_base.py" if new else "test_c.py", old, new)
    project.redden("--mutators operator --recheck 0", 2)


def test_a_kill_is_red_after_earlier_tests_that_have_its_edit_too(project):
    project.suite("python", "lib.py", PYTEST)
    project.write("lib.py", "made = []\ndef make():\n    made.append(2)\ndef size():\n    return 4\n")
    project.write("test_a.py", """
        import pytest, lib
        @pytest.fixture(scope="module", autouse=True)
        def undone(): yield; lib.made.append(0)
        def test_a(): lib.make(); lib.size()
    """)
    project.write("test_b.py", """
        import lib
        def test_even(): lib.make(); assert sum(lib.made) % 2 == 0
        def test_size(): assert lib.size() == 4
    """)
    project.redden("--mutators integer --recheck 0", 2)
    assert project.verdict("2 with 3") == "command survived/reached"
    assert project.verdict("4 with 5") == "woven killed-by-test/assertion"
