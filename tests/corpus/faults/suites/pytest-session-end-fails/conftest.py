import pytest

unused = {"page 0", "page 1", "page 2"}


@pytest.fixture
def matches():
    return unused.remove


def pytest_sessionfinish(session):
    if unused:
        session.exitstatus = 1
