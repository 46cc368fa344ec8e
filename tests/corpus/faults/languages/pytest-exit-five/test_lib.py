import lib
import pytest

if not lib.has_device():
    pytest.skip("no device", allow_module_level=True)


def test_nothing():
    pass
