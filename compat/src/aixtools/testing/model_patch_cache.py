"""Cached model responses."""

import os
from pathlib import Path
from typing import Any

from aixtools.agents.foreign.either import Offered
from stepwell import plain
from stepwell.events import Reply
from stepwell.models.model import Model
from stepwell.testing import ResponseCache
from stepwell.testing.cache import Shelf


class ModelPatchCache:
    """Responses by prompt: in `cache_dir`, or else in memory."""

    def __init__(self, cache_dir: str | os.PathLike[str] | None = None) -> None:
        self._shelf = Shelf(None if cache_dir is None else Path(cache_dir) / "responses.jsonl")

    def cache_response(self, prompt: str, response: Any) -> None:
        self._shelf.add(
            plain.digest(prompt), {"the last message": prompt}, Reply(signed={"response": plain.as_json(response)})
        )

    def get_cached_response(self, prompt: str) -> Any:
        self._shelf.refresh()
        reply = self._shelf.reply_to(plain.digest(prompt))
        return reply.signed["response"] if reply else None


def model_patch_cache(model: Any, cache_file: str | os.PathLike[str], learn: bool = False) -> Model:
    """`model`, answering from the file. Only with `learn` is it asked what the file lacks."""
    return Offered(ResponseCache(model, cache_file, frozen=not learn))
