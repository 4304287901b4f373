"""A dict that is kept in a JSON file, which several processes may share."""

import contextlib
import functools
import json
import os
import random
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

from aixtools.utils.watched import Watch, three_way
from stepwell import settings
from stepwell.atomic import replace_file
from stepwell.errors import StepwellError, UsageError
from stepwell.journal.locks import FileLocks

LOCK_TIMEOUT = 60.0
_COARSEST_CLOCK = 2.0  # within this many seconds of a write, a file's times may not show the next one
_MISSING: Any = object()
# Outside Linux a file's lock belongs to the whole process, so threads take turns here first.
_turns: dict[Path, threading.RLock] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_turns.clear)


def _reading(name: str) -> Callable[..., Any]:
    """A method of dict, on a snapshot: the file may change while a caller loops."""

    def method(self: "PersistedDict", *args: Any) -> Any:
        with self._current():
            return getattr(dict(dict.items(self)), name)(*args)

    return method


class PersistedDict(dict[str, Any]):
    """Every change is in the file when it returns, and every read sees the file. Keys become strings."""

    __iter__, __reversed__, __repr__ = _reading("__iter__"), _reading("__reversed__"), _reading("__repr__")
    __eq__, __ne__, __or__ = _reading("__eq__"), _reading("__ne__"), _reading("__or__")
    keys, values, items = _reading("keys"), _reading("values"), _reading("items")

    def __init__(self, file_path: str | os.PathLike[str]) -> None:
        self.file_path = Path(file_path)
        if self.file_path.suffix.lower() not in (".json", ".pkl"):
            raise UsageError(f"{file_path} cannot hold a PersistedDict. Give a name that ends in .json.")
        self._path = Path(os.path.realpath(file_path))
        self._texts: dict[str, str] = {}
        """Each value as the file has it."""
        self._watches: dict[str, Watch] = {}
        self._given: dict[str, tuple[Any, str]] = {}
        """The caller's own lists and dicts, each with its text when it was last saved."""
        self._data: bytes | None = None
        self._stamp: object = None
        self.load()

    def load(self) -> None:
        with self._turn():
            self._read()

    def save(self) -> None:
        """Saves what cannot be noticed: a change by C code such as heapq, or to an object after it was assigned."""
        with self._turn():
            for key, watch in list(self._watches.items()):
                if self._text(key, watch.value) != watch.saved:
                    self._changed_in_place(key, watch)
            with self._changing() as texts:
                given = {key: (value, self._merge(texts, key, old, value)) for key, (value, old) in self._given.items()}
                if self._data is None:
                    self._write(texts)
            self._given = {key: entry for key, entry in given.items() if key in self._texts}

    def __len__(self) -> int:
        with self._current():
            return super().__len__()

    def __contains__(self, key: object) -> bool:
        return self.get(key, _MISSING) is not _MISSING

    def __getitem__(self, key: object) -> Any:
        with self._current():
            return super().__getitem__(str(key))

    def get(self, key: object, default: Any = None) -> Any:
        with self._current():
            return super().get(str(key), default)

    def __setitem__(self, key: object, value: Any) -> None:
        self.update({key: value})

    def update(self, other: Any = (), /, **named: Any) -> None:
        given = {str(key): (value, self._text(key, value)) for key, value in dict(other, **named).items()}
        with self._turn():
            with self._changing() as texts:
                texts |= {key: text for key, (_, text) in given.items()}
            for key, (value, text) in given.items():
                self._remember(key, value, text)

    def __ior__(self, other: Any) -> Self:  # type: ignore[override,misc]
        self.update(other)
        return self

    def setdefault(self, key: object, default: Any = None) -> Any:
        with self._turn():
            with self._changing() as texts:
                if is_new := str(key) not in texts:
                    texts[str(key)] = self._text(key, default)
            if is_new:
                self._remember(str(key), default, texts[str(key)])
            return super().__getitem__(str(key))

    def __delitem__(self, key: object) -> None:
        self.pop(key)

    def pop(self, key: object, default: Any = _MISSING) -> Any:
        with self._changing() as texts:
            return json.loads(texts.pop(str(key))) if str(key) in texts or default is _MISSING else default

    def popitem(self) -> tuple[str, Any]:
        with self._changing() as texts:
            key, text = texts.popitem()
            return key, json.loads(text)

    def clear(self) -> None:
        with self._changing() as texts:
            texts.clear()

    def copy(self) -> dict[str, Any]:
        """A plain dict, which is not saved. `copy.copy` and `copy.deepcopy` give the same."""
        with self._current():
            return {key: json.loads(text) for key, text in self._texts.items()}

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> dict[str, Any]:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._path,)

    def _text(self, key: object, value: Any) -> str:
        try:
            return json.dumps(value, ensure_ascii=False)
        except (TypeError, ValueError) as error:
            raise TypeError(f"{key!r} cannot be saved in {self.file_path}: {error}. Give plain JSON data.") from error

    def _remember(self, key: str, value: Any, text: str) -> None:
        self._given.pop(key, None)
        if isinstance(value, dict | list) and not hasattr(value, "watch"):
            self._given[key] = value, text

    def _merge(self, texts: dict[str, str], key: str, before: str, value: Any) -> str:
        """Make the change from `before` to `value` in `texts`, keeping those of others. Returns the value's text."""
        text = self._text(key, value)
        if text != before and key in texts:
            is_only_ours = texts[key] == before
            texts[key] = (
                text if is_only_ours else self._text(key, three_way(*map(json.loads, (before, text, texts[key]))))
            )
        return text

    def _changed_in_place(self, key: str, watch: Watch) -> None:
        with self._turn():
            try:
                with self._changing(kept=watch) as texts:
                    text = self._merge(texts, key, watch.saved, watch.value)
            except BaseException:  # put back what the file has
                watch.on_change = None
                if self._watches.get(key) is watch:
                    self._place(key, self._texts[key])
                raise
            watch.saved = text
            if self._texts.get(key) == text:
                self._watches[key] = watch
                super().__setitem__(key, watch.value)

    def _turn(self) -> threading.RLock:
        return _turns.get(self._path) or _turns.setdefault(self._path, threading.RLock())

    @contextlib.contextmanager
    def _current(self) -> Iterator[None]:
        with self._turn():
            if self._stamp is None or self._stamp != self._settled_stamp():
                self._read()
            yield

    @contextlib.contextmanager
    def _changing(self, kept: Watch | None = None) -> Iterator[dict[str, str]]:
        """The file's entries, to change while no other process can."""
        with self._turn(), self._locked():
            self._read()
            yield (texts := dict(self._texts))
            if texts != self._texts:
                self._write(texts)
                for key, watch in self._watches.items():
                    if watch is not kept and texts.get(key) != self._texts[key]:
                        watch.on_change = None  # a value that was taken out must not come back when it is changed
                self._show(texts)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        locks, deadline = FileLocks(str(self._path.with_name(f".{self._path.name}.lock"))), time.monotonic()
        while not locks.acquire("writer"):
            if time.monotonic() > deadline + LOCK_TIMEOUT:
                raise StepwellError(f"Another process has held {self.file_path} for {LOCK_TIMEOUT:g} s. End it.")
            time.sleep(random.uniform(0.0005, 0.005))
        try:
            yield
        finally:
            locks.release("writer")
            locks.forget()

    def _settled_stamp(self) -> object:
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return None
        settled = abs(time.time() - status.st_mtime) > _COARSEST_CLOCK
        return (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size) if settled else None

    def _read(self) -> None:
        stamp = self._settled_stamp()
        try:
            data = self._path.read_bytes()
        except FileNotFoundError:
            data = None
        if data != self._data:
            self._show({key: self._text(key, value) for key, value in self._parsed(data).items()})
        self._data, self._stamp = data, stamp

    def _parsed(self, data: bytes | None) -> dict[str, Any]:
        if data is None:
            return {}
        text = settings.decode_text(data)
        if data.startswith(b"\x80"):
            raise UsageError(
                f"{self.file_path} cannot be read: it is a pickle, which could run any code. It was left as it is. "
                f"If you trust it, copy it once: PersistedDict('NEW.json').update(pickle.load(open(PATH, 'rb')))"
            )
        try:
            if text.count("\ufffd") > data.count("\ufffd".encode()):
                raise ValueError("some of its bytes are not text")
            if not isinstance(found := json.loads(text), dict):
                raise ValueError(f"it holds a {type(found).__name__}, not an object")
        except (ValueError, RecursionError) as error:
            cause = error if text.strip() else "it is empty"
            raise UsageError(
                f"{self.file_path} cannot be read as JSON ({cause}). It was left as it is: repair it, or delete it."
            ) from error
        return found

    def _write(self, texts: dict[str, str]) -> None:
        lines = ",\n".join(f"  {json.dumps(key, ensure_ascii=False)}: {text}" for key, text in texts.items())
        data = (f"{{\n{lines}\n}}\n" if lines else "{}\n").encode("utf-8", "backslashreplace")
        replace_file(self._path, data, draft_name=f".{self._path.name}.draft")
        self._data, self._stamp = data, None

    def _show(self, texts: dict[str, str]) -> None:
        """A value that has not changed stays the same object."""
        for key in self._texts.keys() - texts.keys():
            super().__delitem__(key)
            del self._watches[key]
            self._given.pop(key, None)
        for key, text in texts.items():
            if self._texts.get(key) != text:
                self._place(key, text)
        self._texts = texts

    def _place(self, key: str, text: str) -> None:
        watch = self._watches[key] = Watch(json.loads(text), functools.partial(self._changed_in_place, key))
        super().__setitem__(key, watch.value)
