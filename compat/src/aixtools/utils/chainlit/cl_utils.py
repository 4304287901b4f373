import asyncio
import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from stepwell import plain
from stepwell.serve.chat.current import current_chat
from stepwell.serve.chat.markdown import literal
from stepwell.threads import ThreadCall
from stepwell.tools.tool import check_choice

_MESSAGE_TYPES = ("info", "success", "warning", "error")


def format_message(content: object, message_type: str = "info") -> str:
    """Markdown for `chainlit.Message` that shows `content` as it is, after a label."""
    check_choice("message_type", message_type, _MESSAGE_TYPES)
    return f"**{message_type.capitalize()}:** {literal(plain.as_text(content))}"


def cl_step(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`chainlit.step` while a chat is being answered. At any other time the function is simply called."""
    if function is None:
        return functools.partial(cl_step, **options)

    @functools.wraps(function)
    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        chosen = sys.modules["chainlit"].step(function, **options) if current_chat() else function
        return await chosen(*args, **kwargs)

    @functools.wraps(function)
    async def on_a_thread(*args: Any, **kwargs: Any) -> Any:
        return await ThreadCall(lambda: function(*args, **kwargs)).result()

    @functools.wraps(function)
    def calling(*args: Any, **kwargs: Any) -> Any:
        if not (chat := current_chat()):
            return function(*args, **kwargs)
        if _running_loop() is chat.loop:
            return sys.modules["chainlit"].step(function, **options)(*args, **kwargs)
        # An agent runs a plain tool on a thread, and Chainlit's steps work only on its loop.
        stepped = sys.modules["chainlit"].step(on_a_thread, **options)
        return asyncio.run_coroutine_threadsafe(stepped(*args, **kwargs), chat.loop).result()

    return awaiting if inspect.iscoroutinefunction(function) else calling


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
