"""The messages that the next request will show."""

import hashlib
from collections.abc import Iterable, Sequence

from stepwell import plain
from stepwell.events import Compressed
from stepwell.messages import Message

BYTES_PER_TOKEN = 3
TOKENS_PER_MESSAGE = 4
TOKENS_PER_ATTACHMENT = 1200
CLEARED = "[This result was cleared to save space.]"
SUMMARY = "[Earlier messages were replaced by this summary.]\n"
LEFT_OUT = "[Earlier messages were left out to save space.]"


class Window:
    """Its size, ranges and hash are kept up to date message by message, so no step walks the history."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.task = 0
        """The id of the message that set the current task. It is never compressed."""
        self._start_over()

    def append(self, message: Message) -> None:
        self.messages.append(message)

    @property
    def tokens(self) -> int:
        self._catch_up()
        return self._tokens

    @property
    def ranges(self) -> list[list[int]]:
        self._catch_up()
        return [list(pair) for pair in self._ranges]

    def hash(self, fingerprint: str) -> str:
        self._catch_up()
        return hashlib.sha256(fingerprint.encode() + self._hash.digest()).hexdigest()[:16]

    def compress(self, checkpoint: Compressed, note_id: int) -> None:
        """A summary takes the place of the last message that it replaces, under the id `note_id`."""
        kept, cleared = set(ids_in(checkpoint.kept)), set(ids_in(checkpoint.cleared))
        messages: list[Message] = []
        gap = 0
        for message in self.messages:
            if message.id not in kept:
                gap = len(messages)
            elif message.id in cleared:
                messages.append(Message("tool", CLEARED, call=message.call, id=message.id))
            else:
                messages.append(message)
        # Some providers refuse a conversation that the user does not begin.
        opens_badly = not messages or messages[0].role != "user"
        if checkpoint.summary:
            messages.insert(0 if opens_badly else gap, Message("user", SUMMARY + checkpoint.summary, id=note_id))
        elif opens_badly:
            messages.insert(0, Message("user", LEFT_OUT, id=note_id))
        self.messages = messages
        self._start_over()

    def _start_over(self) -> None:
        self._seen = self._tokens = 0
        self._ranges: list[list[int]] = []
        self._hash = hashlib.sha256()

    def _catch_up(self) -> None:
        while self._seen < len(self.messages):
            message = self.messages[self._seen]
            tokens, digest = _measure(message)
            self._tokens += tokens
            self._hash.update(digest)
            _extend(self._ranges, message.id)
            self._seen += 1


def size_of(message: Message) -> int:
    """An estimate, in tokens, that errs high for English."""
    return _measure(message)[0]


def digest_of(message: Message) -> bytes:
    return _measure(message)[1]


def ranges_of(ids: Iterable[int]) -> list[list[int]]:
    ranges: list[list[int]] = []
    for number in ids:
        _extend(ranges, number)
    return ranges


def ids_in(ranges: Sequence[Sequence[int]]) -> list[int]:
    return [number for first, last in ranges for number in range(first, last + 1)]


def _extend(ranges: list[list[int]], number: int) -> None:
    if ranges and ranges[-1][1] == number - 1:
        ranges[-1][1] = number
    else:
        ranges.append([number, number])


def _measure(message: Message) -> tuple[int, bytes]:
    """The message's size, and a hash of its content that leaves out every id."""
    if "measure" not in message.cache:
        content = plain.wire([message.role, message.text, [[call.name, call.arguments] for call in message.calls]])
        digest = hashlib.sha256(content)
        for attachment in message.attachments:
            digest.update(attachment.base64.encode())
        size = len(content) + (len(message.reasoning) if message.signed else 0)
        tokens = size // BYTES_PER_TOKEN + TOKENS_PER_MESSAGE * (1 + len(message.calls))
        message.cache["measure"] = tokens + TOKENS_PER_ATTACHMENT * len(message.attachments), digest.digest()
    measured: tuple[int, bytes] = message.cache["measure"]
    return measured
