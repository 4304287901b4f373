import asyncio
import contextlib

import pytest

from stepwell import ToolContext
from stepwell.errors import UsageError
from stepwell.rpc import RpcError
from stepwell.rpc.connection import BUSY, MAX_OPEN_REQUESTS, Connection
from stepwell.rpc.methods import methods_of, request_response, request_stream


@contextlib.asynccontextmanager
async def joined(answer):
    """A caller's connection to one that answers with `answer`, and a function that cuts the line."""
    there, back = asyncio.Queue(), asyncio.Queue()

    async def drained(queue):
        while (text := await queue.get()) is not None:
            yield text

    def cut():
        there.put_nowait(None)
        back.put_nowait(None)

    caller = Connection(there.put)
    ends = asyncio.gather(caller.serve(drained(back)), Connection(back.put, answer).serve(drained(there)))
    yield caller, cut
    cut()
    await ends


async def test_streams_that_run_together_keep_their_own_items_in_order():
    async def count(method, params, send_item):
        for number in range(2000):
            await send_item([method, number])
            await asyncio.sleep(0)
        return method

    async with joined(count) as (caller, _):
        heard = {"a": [], "b": []}
        assert await asyncio.gather(*(caller.request(name, None, heard[name].append) for name in heard)) == ["a", "b"]
    assert heard == {name: [[name, number] for number in range(2000)] for name in "ab"}


@pytest.mark.parametrize("how", ["cancel", "listener", "cut"])
async def test_a_stream_ends_at_the_other_end_when_its_reader_does(how):
    ended = asyncio.Event()

    async def endless(method, params, send_item):
        try:
            await send_item(1)
            await asyncio.Event().wait()
        finally:
            ended.set()

    async with joined(endless) as (caller, cut):
        stop = {"cancel": lambda _: call.cancel(), "listener": lambda _: 1 / 0, "cut": lambda _: cut()}[how]
        call = asyncio.create_task(caller.request("go", None, stop))
        with pytest.raises(
            {"cancel": asyncio.CancelledError, "listener": ZeroDivisionError, "cut": ConnectionError}[how]
        ):
            await call
        await ended.wait()


async def test_one_request_too_many_is_refused_and_the_rest_are_answered():
    go = asyncio.Event()

    async with joined(lambda *_: go.wait()) as (caller, _):
        calls = [asyncio.create_task(caller.request("wait")) for _ in range(MAX_OPEN_REQUESTS + 1)]
        with pytest.raises(RpcError) as refused:
            await calls.pop()
        go.set()
        assert (refused.value.code, await asyncio.gather(*calls)) == (BUSY, [True] * MAX_OPEN_REQUESTS)


class Base:
    @request_response
    async def add(self, a: int, context: ToolContext, b: int = 1):
        return a + b, context.user

    @request_response
    async def withdrawn(self): ...

    @property
    def trap(self):
        raise AssertionError


class Derived(Base):
    async def withdrawn(self): ...


async def test_marked_methods_are_inherited_and_their_parameters_checked():
    methods, ann = methods_of(Derived()), ToolContext(None, user="ann")
    assert list(methods) == ["add"]
    assert await methods["add"].begin([2, 3], ann) == await methods["add"].begin({"a": 4}, ann) == (5, "ann")
    for params in (None, [1, 2, 3], {"a": "x"}, {"a": 1, "context": {"user": "bob"}}):
        with pytest.raises(RpcError, match="Invalid params"):
            methods["add"].begin(params, ann)


def test_a_decorator_on_the_wrong_kind_of_function_names_the_right_one():
    async def yields():
        yield

    with pytest.raises(UsageError, match="Use @request_stream"):
        request_response(yields)
    with pytest.raises(UsageError, match="async def"):
        request_response(lambda: 1)
    with pytest.raises(UsageError, match="that yields"):
        request_stream(Base.add)
