"""Callers' credentials, encrypted so that the journal alone does not give them away."""

import base64
import contextlib
import hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from stepwell import settings
from stepwell.errors import UsageError

KEY_SETTING = "STEPWELL_PUSH_KEY"
SHORTEST_KEY = 32
_NONCE = 12


class Seal:
    """The first of the operator's keys seals, and any of them opens. With none, the key ends with this object."""

    def __init__(self) -> None:
        given = (settings.get(KEY_SETTING) or "").replace(",", " ").split()
        if any(len(key) < SHORTEST_KEY for key in given):
            raise UsageError(
                f"A key in {KEY_SETTING} has under {SHORTEST_KEY} characters. Make one with: openssl rand -hex 32"
            )
        self.lasts = bool(given)
        keys = [hmac.digest(key.encode(errors="surrogateescape"), b"stepwell push", "sha256") for key in given]
        self._ciphers = [AESGCM(key) for key in keys or [os.urandom(32)]]

    def close(self, data: bytes, place: str) -> str:
        """It opens only for the same `place`, so it cannot be moved to another task."""
        nonce = os.urandom(_NONCE)
        return base64.b64encode(nonce + self._ciphers[0].encrypt(nonce, data, place.encode())).decode()

    def open(self, sealed: str, place: str) -> bytes | None:
        for cipher in self._ciphers:
            with contextlib.suppress(InvalidTag, ValueError):
                data = base64.b64decode(sealed)
                return cipher.decrypt(data[:_NONCE], data[_NONCE:], place.encode())
        return None
