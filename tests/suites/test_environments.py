"""Suites that go through uv, Poetry, PDM, Hatch or pip: the copy's code is tested, and nothing of the user's changes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PINS = Path(__file__).resolve().parents[2] / ".ci/pins/backends/requirements.txt"
PINNED = {line.partition("==")[0]: line for line in PINS.read_text().split()}
BACKENDS = {
    "uv": ("uv-build", "uv_build"),
    "poetry": ("poetry-core", "poetry.core.masonry.api"),
    "pdm": ("pdm-backend", "pdm.backend"),
    "hatch": ("hatchling", "hatchling.build"),
    "pip": ("flit-core", "flit_core.buildapi"),
}
UNITTEST = "python -m unittest discover -s tests"


@pytest.fixture(autouse=True)
def data_folder(project, monkeypatch):
    """Where the tools keep the user's environments. Their download caches stay the real ones, which saves time."""
    folder = project.scratch / "data"
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    # Hatch would write the first data folder that it meets into the developer's own settings.
    (project.scratch / "hatch.toml").touch()
    monkeypatch.setenv("HATCH_CONFIG", str(project.scratch / "hatch.toml"))
    monkeypatch.setenv("POETRY_VIRTUALENVS_PATH", str(folder / "poetry"))
    monkeypatch.setenv("POETRY_KEYRING_ENABLED", "false")
    monkeypatch.setenv("PDM_CHECK_UPDATE", "false")
    monkeypatch.setenv("UV_CACHE_DIR", os.path.join(sys.prefix, "uv-cache"))
    return folder


def write_package(project, tool, settings=""):
    requirement, backend = BACKENDS[tool]
    project.write("pyproject.toml", f"""
        [project]
        name = "tiny"
        version = "1"
        description = "Two functions."
        requires-python = ">={sys.version_info.major}.{sys.version_info.minor}"
        [build-system]
        requires = ["{PINNED[requirement]}"]
        build-backend = "{backend}"
        {settings}
    """)
    project.write("src/tiny/__init__.py", "def double(n):\n    return n * 2\ndef half(n):\n    return n // 2\n")
    project.write("tests/test_tiny.py", """
        import unittest, tiny
        class T(unittest.TestCase):
            def test_double(self): self.assertEqual(tiny.double(3), 6)
            def test_half(self): tiny.half(4)
    """)


def as_user(project, command):
    ran = subprocess.run(command, shell=True, cwd=project.root, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def users_files(project):
    files = {}
    for path in project.scratch.rglob("*"):
        if path.is_relative_to(project.scratch / "cache") or "redden.out" in path.parts:
            continue
        if path.is_symlink():
            files[path] = os.readlink(path)
        elif path.is_file():
            files[path] = path.read_bytes()
    return files


def audit(project, command, engine, flags=""):
    """Only the copy's code gives both a kill and a survivor that is reached."""
    project.suite("python", "src/**/*.py", command)
    before = users_files(project)
    said = project.redden(f"--mutators operator --recheck 0 -j 2 --fresh {flags}", 2)
    assert project.verdict("in double") == f"{engine} killed-by-test/assertion"
    assert project.verdict("in half") == f"{engine} survived/reached"
    after = users_files(project)
    assert [path for path in {*before, *after} if before.get(path) != after.get(path)] == []
    return said


def test_uv_installs_what_a_fresh_checkout_needs(project):
    write_package(project, "uv", f'[dependency-groups]\ntest = ["{PINNED["pytest"]}"]')
    audit(project, "uv run --group test pytest -q", "woven")


def test_init_finds_uv_by_its_lock_file(project):
    write_package(project, "uv")
    as_user(project, "uv lock")
    project.redden("init", 0)
    assert '["uv", "run", "python", "-m", "unittest"' in (project.root / "redden.toml").read_text()


def test_uv_adds_a_package_for_one_run(project):
    write_package(project, "uv")
    as_user(project, "uv sync")
    audit(project, f"uv run --with {PINNED['pytest']} pytest -q", "woven")


@pytest.mark.parametrize("variable, option", [("UV_PROJECT_ENVIRONMENT", ""), ("VIRTUAL_ENV", "--active")])
def test_uv_leaves_an_environment_outside_the_project_alone(project, monkeypatch, variable, option):
    write_package(project, "uv")
    monkeypatch.setenv(variable, str(project.scratch / "outside"))
    as_user(project, f"uv sync {option}")
    project.write("Makefile", f"test:\n\tuv sync {option}\n\tuv run {option} {UNITTEST}\n")
    audit(project, "make test", "command", "--no-confine")


def test_uv_leaves_the_workspace_above_the_project_alone(project):
    workspace = project.root
    project.write("pyproject.toml", '[tool.uv.workspace]\nmembers = ["tiny"]\n')
    project.root = workspace / "tiny"
    write_package(project, "uv")
    as_user(project, "uv sync")
    project.edit("pyproject.toml", 'version = "1"', 'version = "2"')
    audit(project, f"uv run {UNITTEST}", "woven")


def test_what_is_installed_is_used_when_uv_cannot_install(project, monkeypatch):
    write_package(project, "hatch")
    as_user(project, "uv sync")
    monkeypatch.setenv("UV_CACHE_DIR", str(project.scratch / "cache/empty"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    assert "the tests get the packages that are already there" in audit(project, f"uv run {UNITTEST}", "woven")


def test_a_file_that_the_build_writes_is_in_every_copy(project):
    write_package(project, "pdm", '[tool.pdm.build]\ncustom-hook = "hook.py"')
    project.write("hook.py", """
        def pdm_build_initialize(context):
            (context.root / "src/tiny/built.py").touch()
    """)
    project.edit("tests/test_tiny.py", "unittest, tiny", "unittest, tiny.built")
    audit(project, f"uv run {UNITTEST}", "woven")


@pytest.mark.slow
def test_poetry_finds_the_environment_that_it_keeps_for_the_project(project, data_folder):
    write_package(project, "poetry")
    as_user(project, "poetry install")
    assert list(data_folder.glob("poetry/tiny-*"))
    audit(project, f"poetry run {UNITTEST}", "woven")


@pytest.mark.slow
def test_pdm_does_not_install_into_the_python_that_it_has_saved(project):
    write_package(project, "pdm", "[tool.pdm]\ndistribution = true")
    as_user(project, "pdm install")
    assert str(project.root) in (project.root / ".pdm-python").read_text()
    audit(project, f"pdm run {UNITTEST}", "woven")
    project.write("test.sh", f"pdm install && pdm run {UNITTEST}\n")
    audit(project, "sh test.sh", "command", "--no-confine")


@pytest.mark.slow
def test_hatch_runs_in_the_environment_that_the_user_has(project, data_folder):
    write_package(project, "hatch", '[tool.hatch.envs.unit]\ninstaller = "uv"')
    as_user(project, "hatch env create unit")
    [packages] = data_folder.glob("hatch/env/virtual/tiny/*/unit/lib/*/site-packages")
    (packages / "only_the_user_has.py").touch()
    project.write("tests/test_environment.py", "import only_the_user_has\n")
    audit(project, f"hatch run unit:{UNITTEST}", "woven")


@pytest.mark.slow
def test_hatch_test_installs_what_a_fresh_checkout_needs(project):
    write_package(project, "hatch")
    audit(project, "hatch test", "woven")


@pytest.mark.slow
def test_pip_in_a_script_installs_into_the_copy(project, monkeypatch):
    write_package(project, "pip")
    environment = project.scratch / "outside"
    packages = f"{PINNED['pip']} {PINNED['flit-core']}"
    as_user(project, f"uv venv {environment} && uv pip install --python {environment} --compile-bytecode {packages}")
    monkeypatch.setenv("PATH", f"{environment}/bin{os.pathsep}{os.environ['PATH']}")
    assert shutil.which("pip") == f"{environment}/bin/pip"
    project.write("test.sh", f"pip install --no-build-isolation -e . && {UNITTEST}\n")
    as_user(project, "sh test.sh")
    audit(project, "sh test.sh", "command", "--no-confine")
