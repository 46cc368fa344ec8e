"""The plugin for pytest."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest
from redden_server import Server, describe
from redden_switch import tell

server = Server()
modules: list[str] = []

# Under `hatch test` this variable loads the plugin. A pytest that a test starts must not load it too.
users_options, our_option, _ = os.environ.get("PYTEST_ADDOPTS", "").partition(" -p redden_pytest")
if our_option and users_options:
    os.environ["PYTEST_ADDOPTS"] = users_options
elif our_option:
    del os.environ["PYTEST_ADDOPTS"]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> Generator[None, Any, None]:
    if early_config.pluginmanager.hasplugin("xdist"):
        args.append("-n0")
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    server.before_loading()
    outcome = yield
    if outcome.excinfo:
        server.fail_to_load(describe(outcome.excinfo[1]))


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> None:
    config = session.config
    server.before_loading()
    # To name a whole file would bring in tests that the user's command leaves out.
    file = server.request and server.request["file"]
    if file and not any("::" in it for it in config.args):
        config.args, config.option.pyargs = [file], False


def skip_account_of_failure(node: pytest.Item | pytest.Collector) -> None:
    """pytest's own account of a failure takes longer than most tests."""
    vars(node).update(dict.fromkeys(["repr_failure", "_repr_failure_py"], lambda *_, **__: "it failed"))


def pytest_collectstart(collector: pytest.Collector) -> None:
    skip_account_of_failure(collector)
    if type(collector) is pytest.Module:
        modules.append(str(collector.path))


def pytest_exception_interact(node: object, call: pytest.CallInfo[Any]) -> None:
    if call.excinfo and isinstance(node, pytest.Collector):
        error = call.excinfo.value
        server.fail_to_load(describe(error.__cause__ or error))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[Any]) -> Generator[None, Any, None]:
    if call.excinfo:
        skip_account_of_failure(item)
    report = (yield).get_result()
    if report.failed:
        server.red(item.nodeid, call.excinfo.value if call.excinfo else AssertionError(report.longrepr))
    elif report.passed and report.when == "call":
        tell({"green": item.nodeid})


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    def run(items: list[pytest.Item]) -> None:
        for at, item in enumerate(items, 1):
            server.start(item.nodeid)
            following = items[at] if at < len(items) else None
            # At its end, a trial leaves up the fixtures that it may share with the run that it was forked from.
            ends_trial = item.nodeid == server.trials.last_test
            item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent if ends_trial else following)
            server.stop(item.nodeid)
            if server.is_over():
                break
        if session.testsfailed and not server.has_red:
            tell({"doubt": "pytest counts a failure that belongs to no test"})

    # Work that each fork would otherwise do for each test: to print it, and to find its place.
    hooks: list[Any] = session.config.hook.pytest_runtest_logreport.get_hookimpls()
    for hook in hooks:
        if hook.plugin_name == "terminalreporter":
            hook.function = lambda *_: None
    for item in [] if server.request else session.items:
        _ = item.location
    server.serve(modules, ((str(it.path), it.nodeid, it) for it in session.items), run)
