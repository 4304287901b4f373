"""A pytest plugin that marks the integration tests: those that start a process, use a socket or run a real model.

A test is one if its code or its fixtures lead, through any helpers under tests/, to a name in `OUTSIDE`. So a new
test needs no label. One that gets outside by another way is listed after the run; mark it `integration`.
"""

import functools
import inspect
import sys
import types
from pathlib import Path

import pytest

TESTS = str(Path(__file__).parents[1])
OUTSIDE = (
    *("subprocess", "multiprocessing", "socket", "socketserver", "http", "urllib.request", "_pytest.pytester"),
    *("aiohttp", "httpx", "httpx2", "websockets", "uvicorn", "playwright", "psycopg", "temporalio"),
    *("stepwell.mcp.client", "stepwell.mcp.config", "stepwell.memory.database", "aixtools.mcp"),
)
_BUILT_IN_FIXTURES = {"pytester"}
_MARKS = {"real_model", "slow"}
_SEEN_OUTSIDE = {"subprocess.Popen", "os.fork", "os.posix_spawn", "socket.bind", "socket.connect"}
_noticed = set()


def pytest_configure():
    sys.addaudithook(lambda event, _: _noticed.add(event) if event in _SEEN_OUTSIDE else None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        # A parameter such as "postgres" names a fixture that is asked for later.
        names = [*item.fixturenames, *(each for each in parameters if isinstance(each, str))]
        found = (item.session._fixturemanager.getfixturedefs(name, item) for name in names)
        fixtures = [definitions[-1].func for definitions in found if definitions]
        marked = _MARKS & {mark.name for mark in item.iter_markers()} or _BUILT_IN_FIXTURES & {*item.fixturenames}
        if marked or any(map(leads_outside, [item.function, *fixtures, *filter(_is_code, parameters)])):
            item.add_marker("integration")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    _noticed.clear()
    outcome = yield
    if _noticed and not item.get_closest_marker("integration"):
        item.warn(pytest.PytestWarning(f"This unit test used {', '.join(sorted(_noticed))}. Mark it integration."))
    return outcome


@functools.cache
def leads_outside(start):
    seen, waiting = set(), [start]
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen:
            continue
        seen.add(id(thing))
        home = thing.__name__ if inspect.ismodule(thing) else thing.__module__ or ""
        if any(f"{home}.".startswith(f"{name}.") for name in OUTSIDE):
            return True
        waiting += filter(_is_code, _used_by(thing))
    return False


def _is_code(thing):
    return isinstance(thing, types.FunctionType | type | types.ModuleType | type(leads_outside))  # the last is cached


def _used_by(thing):
    if inspect.isclass(thing):
        ours = thing.__module__.startswith("tests.")
        return [*thing.__bases__, *vars(thing).values()] if ours else []
    if inspect.ismodule(thing):
        return vars(thing).values() if thing.__name__.startswith("tests.") else []
    function = inspect.unwrap(getattr(getattr(thing, "hypothesis", None), "inner_test", thing))
    if not inspect.isfunction(function) or not function.__code__.co_filename.startswith(TESTS):
        return []
    return map(function.__globals__.get, _names(function.__code__))


def _names(code):
    inner = (name for each in code.co_consts if inspect.iscode(each) for name in _names(each))
    return {*code.co_names, *inner}
