"""A small crate at a path with a space and an accent, and an environment in which redden is `cargo-redden`."""

import os
import sys
import time
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(CHECKOUT / "bench"))

MANIFEST = '[package]\nname = "tiny"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n'
# Its one survivor makes `>` into `>=`.
ADULT = """\
pub fn is_adult(age: u32) -> bool {
    /* 🦀é */ age > 17
}

#[test]
fn ages() {
    assert!(is_adult(30));
    assert!(!is_adult(3));
}
"""
KILLER = "#[test]\nfn seventeen() {\n    assert!(!is_adult(17));\n}\n"


def wait_until(is_so):
    deadline = time.monotonic() + 300
    while not is_so():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "mon projet é"
    (root / "src").mkdir(parents=True)
    (root / "Cargo.toml").write_text(MANIFEST)
    (root / "redden.toml").write_text('mutators = ["boundary"]\nrecheck = 0\n')
    (root / "src/lib.rs").write_text(ADULT)
    return root


@pytest.fixture
def environment(tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "cargo-redden").symlink_to(os.environ["REDDEN"])
    folders = {f"XDG_{name}_HOME": str(tmp_path / name.lower()) for name in ["CACHE", "CONFIG", "DATA", "STATE"]}
    return os.environ | folders | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
