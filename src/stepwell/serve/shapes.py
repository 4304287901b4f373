"""What the HTTP API takes and gives. Its OpenAPI document is made from these."""

import math
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, RootModel, ValidationError, model_validator
from starlette.requests import Request

from stepwell import plain, settings
from stepwell.errors import UsageError
from stepwell.events import Decision
from stepwell.messages import Attachment
from stepwell.serve.served import ServedRun, ServedStatus
from stepwell.serve.uploads import MAX_FILES

MAX_DEPTH = 64
MAX_WAIT = 600
MAX_LISTED = 200
Shape = TypeVar("Shape", bound=BaseModel)
Name = Annotated[str, Field(min_length=1, max_length=256)]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class File(Closed):
    base64: str
    name: str = ""
    media_type: str = ""
    """By default, what the name suggests."""

    def attachment(self) -> Attachment:
        import mimetypes

        return Attachment(self.media_type or mimetypes.guess_type(self.name)[0] or "", self.base64, self.name)


class Turn(Closed):
    role: Literal["user", "assistant"]
    text: str


class NextRun(Closed):
    prompt: str
    files: list[File] = Field([], max_length=MAX_FILES)
    metadata: dict[str, Any] = {}
    """Stored with the run. Tools read it as `ctx.metadata`."""


class NewRun(NextRun):
    conversation: Name | None = None
    """A name of your choice, or the id of one of its runs. Tools read it as `ctx.session`."""
    history: list[Turn] = []
    """Earlier messages that this server does not have."""


class Verdict(Closed):
    call: Name
    """The id of one of the run's pending calls."""
    verdict: Literal["approve", "deny", "retry", "result"]
    arguments: dict[str, Any] | None = None
    """With approve: all the arguments to use in place of the model's."""
    reason: str = ""
    """With deny: what the model is told."""
    result: Any = None
    """With result: what the model is given."""
    attempt: int | None = Field(None, ge=0, le=2**31)
    """The pending call's. A retry needs it, so that a request that is sent twice runs the call once."""

    @model_validator(mode="after")
    def _fits_its_verdict(self) -> Self:
        for name, verdict in (("arguments", "approve"), ("reason", "deny"), ("result", "result")):
            if self.verdict != verdict and getattr(self, name) not in (None, ""):
                raise ValueError(f"{name} goes only with the verdict {verdict}")
        if self.verdict == "result" and "result" not in self.model_fields_set:
            raise ValueError("the verdict result needs a result")
        if self.verdict == "retry" and self.attempt is None:
            raise ValueError("a retry needs the pending call's attempt")
        return self

    def decision(self) -> Decision:
        text = plain.as_text(self.result) if self.verdict == "result" else self.reason
        return Decision(self.call, self.verdict, self.arguments, text, attempt=self.attempt)


class Verdicts(RootModel[Annotated[list[Verdict], Field(min_length=1, max_length=1000)]]):
    pass


class Waiting(Closed):
    wait: float = Field(0, ge=0, le=MAX_WAIT)
    """Seconds to wait for the run to stop before answering."""


class Listing(Closed):
    status: ServedStatus | None = None
    conversation: Name | None = None
    before: float | None = None
    """The `next` of the page before."""
    limit: int = Field(50, ge=1, le=MAX_LISTED)


class Following(Closed):
    after: int = Field(0, ge=0, le=2**31 - 1)
    """The last event that you have. The header Last-Event-ID takes precedence."""
    deltas: bool = True
    """Also send each reply's pieces as they are written."""


class PendingCall(Closed):
    id: str
    name: str
    arguments: dict[str, Any]
    reason: str
    """approval, input, or unknown for a call that may or may not have run."""
    detail: str
    attempt: int


class Usage(Closed):
    steps: int
    input_tokens: int
    output_tokens: int


class Run(Closed):
    id: str
    status: ServedStatus
    output: Any
    pending: list[PendingCall]
    error: str | None
    error_kind: str | None
    conversation: str
    title: str
    metadata: dict[str, Any]
    usage: Usage
    created: float
    updated: float
    wake_at: float | None
    seq: int
    """The number of its last event."""


class Page(Closed):
    runs: list[Run]
    next: float | None
    """Pass it as `before` for the next page."""


class Problem(Closed):
    code: str
    type: str
    message: str
    run: str = ""
    """The run, if one was started."""


class Error(Closed):
    error: Problem


def run_as_json(run: ServedRun) -> dict[str, Any]:
    nested = {
        "pending": [{name: getattr(call, name) for name in PendingCall.model_fields} for call in run.pending],
        "usage": {name: getattr(run, name) for name in Usage.model_fields},
    }
    return {name: nested[name] if name in nested else getattr(run, name) for name in Run.model_fields}


async def json_of(request: Request) -> Any:
    """The body, whatever its Content-Type says: `curl -d` calls it a form."""
    try:
        value = plain.loads(settings.decode_text(await request.body()))
    except ValueError as error:
        raise UsageError(f"The body is not JSON ({error}). Send a JSON object.") from None
    return storable(value, MAX_DEPTH)


def parsed(shape: type[Shape], value: object, where: str = "body") -> Shape:
    try:
        return shape.model_validate(value, strict=where == "body")
    except ValidationError as error:
        problems = [_in_words(shape, problem) for problem in error.errors(include_input=False)[:5]]
        raise UsageError(f"The {where} is not valid: {'; '.join(problems)}. See /openapi.json.") from None


def _in_words(shape: type[BaseModel], problem: Any) -> str:
    place = ".".join(str(part)[:50] for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        known = f" (there are: {', '.join(shape.model_fields)})" if len(problem["loc"]) == 1 else ""
        return f"there is no field {place}{known}"
    if problem["type"] == "model_type":
        return f"{place or 'it'} must be a JSON object"
    return f"{place}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": ")


def storable(value: Any, depth: int) -> Any:
    """Half of a surrogate pair, which JavaScript leaves when it cuts a string, becomes U+FFFD."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, float) and not math.isfinite(value):
        raise UsageError("The body has a number that is not finite. Send it as text.")
    if isinstance(value, dict | list) and not depth:
        raise UsageError(f"The body is nested more than {MAX_DEPTH} deep. Flatten it.")
    if isinstance(value, dict):
        return {storable(name, 0): storable(item, depth - 1) for name, item in value.items()}
    return [storable(item, depth - 1) for item in value] if isinstance(value, list) else value
