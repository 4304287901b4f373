"""Importing Chainlit writes into the working folder and acts on the environment. Here it does neither."""

import atexit
import contextlib
import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from stepwell import settings
from stepwell.errors import UsageError
from stepwell.serve.uploads import MAX_FILES

README = "chainlit.md"
ROOT_SETTING = "CHAINLIT_APP_ROOT"
# With these Chainlit would add routes for outside services, or a login of its own.
_HIDDEN = ("SLACK_BOT_TOKEN", "TEAMS_APP_ID")


def start_chainlit(name: str, max_body: int) -> None:
    root, own_folder = settings.get(ROOT_SETTING), False
    if root and not os.path.isdir(root):
        raise UsageError(f"{ROOT_SETTING} is {root}, which is not a folder. Make it, or unset the variable.")
    if not root and "chainlit" not in sys.modules:
        root, own_folder = tempfile.mkdtemp(prefix="stepwell-chat-"), True
        atexit.register(shutil.rmtree, root, ignore_errors=True)
    logging.getLogger("chainlit").setLevel(logging.ERROR)
    with _environment({ROOT_SETTING: root or "", "CHAINLIT_ENV_FILE": os.devnull} | dict.fromkeys(_HIDDEN, "")):
        import chainlit.server  # noqa: F401
        from chainlit.config import config

    if config.code.on_message:
        raise UsageError("This process already has a Chainlit app, and can have only one. Serve the other apart.")
    if own_folder and os.path.isfile(README):
        Path(config.root, README).write_text(settings.decode_text(Path(README).read_bytes()), encoding="utf-8")
    if config.ui.name == "Assistant":
        config.ui.name = re.sub(r"[^\w .-]", "_", name)  # Chainlit puts it into the page as it is
    config.code.data_layer = lambda: None  # or DATABASE_URL or LITERAL_API_KEY would get a copy of every message
    config.ui.cot = "full"
    features = config.features
    features.unsafe_allow_html = features.latex = features.user_message_markdown = False
    features.edit_message = features.mcp.enabled = features.audio.enabled = False
    if upload := features.spontaneous_file_upload:
        upload.max_files = min(upload.max_files or MAX_FILES, MAX_FILES)
        upload.max_size_mb = max(1, (max_body - 4096) >> 20)


@contextlib.contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
