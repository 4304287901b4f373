import copy
import errno
import heapq
import json
import os
import pickle
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aixtools.utils import persisted_dict
from aixtools.utils.persisted_dict import PersistedDict
from stepwell.errors import StepwellError, UsageError
from stepwell.journal.locks import FileLocks
from tests.support.processes import wait_until, write

FILE = Path("store.json")
OPENING = (
    "import os, sys\nfrom aixtools.utils.persisted_dict import PersistedDict\nstore = PersistedDict('store.json')\n"
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
KEYS = st.sampled_from(["a", "b", 'é"\n', "\ud800"])
STEPS = st.one_of(
    st.tuples(st.sampled_from(["__setitem__", "setdefault", "pop"]), KEYS, VALUES),
    st.tuples(st.sampled_from(["update", "__ior__"]), st.dictionaries(KEYS, VALUES)),
    st.tuples(st.just("clear")),
)


def saved():
    return json.loads(FILE.read_bytes())


def start(code, *arguments):
    script = write(f"writer{len(list(Path().glob('*.py')))}.py", OPENING + code)
    return subprocess.Popen([sys.executable, script, *arguments], stdin=subprocess.PIPE)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.booleans(), STEPS), max_size=6))
def test_two_handles_behave_as_one_dict(steps):
    with tempfile.TemporaryDirectory() as folder:
        path, model = Path(folder, "new", "store.json"), {}
        handles = PersistedDict(path), PersistedDict(str(path))
        for which, (method, *arguments) in steps:
            assert getattr(handles[which], method)(*arguments) == getattr(model, method)(*arguments)
            assert handles[not which] == PersistedDict(path) == model


def test_it_is_a_dict_whose_keys_are_strings():
    store = PersistedDict(FILE)
    assert (len(store), FILE.exists()) == (0, False)
    store.update({1: (1, 2)}, b=2, c=3)
    assert (store[1], 1 in store, store.get(2, "none"), list(store)) == ([1, 2], True, "none", ["1", "b", "c"])
    del store["b"]
    assert (store.popitem(), saved(), json.loads(json.dumps(store))) == (("c", 3), {"1": [1, 2]}, {"1": [1, 2]})
    with pytest.raises(KeyError):
        del store["b"]
    for twin in (store.copy(), copy.copy(store), copy.deepcopy(store), {"1": copy.deepcopy(store[1])}):
        twin["1"].append(3)
    pickle.loads(pickle.dumps(store))["d"] = 4
    assert store == {"1": [1, 2], "d": 4}
    with pytest.raises(ValueError, match=r"\.json"):
        PersistedDict("store.txt")


def test_a_change_inside_a_value_is_saved():
    store, other = PersistedDict(FILE), PersistedDict(FILE)
    visits = store.setdefault("user", {}).setdefault("visits", [])
    other["mine"] = 1
    visits.append({"page": 1})
    visits[0]["page"] += 1
    store["user"]["visits"] += ["end"]
    assert saved() == {"user": {"visits": [{"page": 2}, "end"]}, "mine": 1}
    old = store["user"]
    del store["user"]
    old["late"] = True
    assert saved() == store == {"mine": 1}


def test_changes_inside_one_value_keep_those_of_others():
    store, other = PersistedDict(FILE), PersistedDict(FILE)
    store.update(users={"old": 0, "flag": 1, "log": []}, gone=[])
    users, gone = store["users"], store["gone"]
    other["users"].update(theirs=1, log=["a"])
    del other["gone"]
    users["log"].append("b")
    users["log"].append("c")
    users.update(ours=2, flag=True)
    del users["old"]
    gone.append(1)
    assert saved() == store == {"users": {"flag": True, "log": ["a", "b", "c"], "theirs": 1, "ours": 2}}
    assert saved()["users"]["flag"] is True


def test_concurrent_appends_are_all_kept():
    PersistedDict(FILE)["log"] = []
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: PersistedDict(FILE)["log"].append(n), range(40)))
    assert sorted(saved()["log"]) == list(range(40))


def test_save_catches_the_changes_that_cannot_be_noticed():
    store = PersistedDict(FILE)
    store["mine"] = mine = [1]
    store["replaced"] = store["deleted"] = dropped = {}
    store.update(queue=[2], replaced=0)
    del store["deleted"]
    store["mine"].append(2)
    mine.append(3)
    dropped["late"] = True
    heapq.heappush(store["queue"], 1)
    for _ in range(2):
        store.save()
        assert saved() == store == {"mine": [1, 2, 3], "replaced": 0, "queue": [1, 2]}


def test_a_change_that_fails_changes_nothing(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = PersistedDict(FILE)
    store["list"] = [1]
    with pytest.raises(TypeError, match="'bad' cannot be saved"):
        store.update(good=1, bad=object())
    with pytest.raises(TypeError, match="'list' cannot be saved"):
        store["list"].append({1})
    monkeypatch.setattr(os, "fsync", full)
    for change in (lambda: store.update(a=1), store.clear, lambda: store["list"].append(2)):
        with pytest.raises(OSError, match=r"No space.*store\.json'"):
            change()
        assert store == saved() == {"list": [1]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"a": 1, "b', "line 1"),
        (b"", "it is empty"),
        (b"[1]", "it holds a list"),
        (b'{"\xc3\xa9\xc3\xa9": "\xff"}', "not text"),
        (pickle.dumps({"a": 1}), "pickle"),
    ],
)
def test_a_corrupt_file_is_reported_and_never_overwritten(data, cause):
    store = PersistedDict(FILE)
    store["a"] = 1
    FILE.write_bytes(data)
    for use in (lambda: PersistedDict(FILE), lambda: store.update(b=2), store.clear, store.save, lambda: store["a"]):
        with pytest.raises(UsageError, match=f"store.json cannot be read.*{cause}"):
            use()
    assert FILE.read_bytes() == data


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_that_an_editor_saved_keeps_its_link_and_permissions(encoding):
    FILE.write_bytes('{\r\n"café": 1}'.encode(encoding))
    FILE.chmod(0o640)
    Path("link.pkl").symlink_to(FILE)
    PersistedDict("link.pkl")["b"] = 2
    assert (saved(), stat.S_IMODE(FILE.stat().st_mode)) == ({"café": 1, "b": 2}, 0o640)


def test_a_change_to_an_old_file_is_seen():
    FILE.write_text('{"a": 1}')
    os.utime(FILE, (0, 0))
    store = PersistedDict(FILE)
    PersistedDict(FILE)["a"] = 2
    assert store["a"] == 2


def test_processes_and_threads_lose_no_keys():
    code = "open(sys.argv[1], 'w')\nsys.stdin.read()\nfor n in range(40): store[f'{sys.argv[1]}{n}'] = n"
    writers = [start(code, name) for name in "abc"]
    wait_until(lambda: all(map(os.path.exists, "abc")))
    for writer in writers:
        writer.stdin.close()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: PersistedDict(FILE).update({f"t{n}": n}), range(40)))
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert saved() == {f"{name}{n}": n for name in "abct" for n in range(40)}


@pytest.mark.parametrize(("call", "expected"), [("fsync", "old"), ("replace", "old"), ("close", "new")])
def test_a_kill_at_each_step_of_a_write_leaves_the_old_file_or_the_new(call, expected):
    PersistedDict(FILE)["a"] = "old"
    with start(f"os.{call} = lambda *_: (open('there', 'w'), sys.stdin.read())\nstore['a'] = 'new'") as writer:
        wait_until(Path("there").exists)
        writer.kill()
    assert saved() == {"a": expected}
    PersistedDict(FILE)["b"] = "the lock died with it"
    assert sorted(path.name for path in Path().glob("*store*")) == [".store.json.lock", "store.json"]


def test_a_reader_and_a_kill_never_meet_half_a_file():
    def count():
        found = saved() if FILE.exists() else {"n": 0, "text": "0" * 200_000}
        assert found["text"] == str(found["n"] % 10) * 200_000
        return found["n"]

    with start("for n in range(10**9): store.update(n=n, text=str(n % 10) * 200_000)") as writer:
        try:
            wait_until(lambda: count() > 30)
        finally:
            writer.kill()
    assert count() > 30


def test_a_lock_that_is_never_released_is_reported(monkeypatch):
    monkeypatch.setattr(persisted_dict, "LOCK_TIMEOUT", 0.01)
    held = FileLocks(".store.json.lock")
    assert held.acquire("writer")
    with pytest.raises(StepwellError, match=r"has held store\.json"):
        PersistedDict(FILE)["a"] = 1
