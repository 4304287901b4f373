"""The SDKs' errors as ours: of the right kind, with the wait that the provider asked for, and with no key."""

import os
import re
import ssl
from collections.abc import Iterator, Mapping
from urllib.parse import unquote, urlsplit

from pydantic_ai import exceptions as sdk

from stepwell.errors import ModelError, ModelErrorKind
from stepwell.models.bridge.clients import Attempt
from stepwell.models.bridge.kinds import is_a
from stepwell.models.failures import provider_error, quoted

_SHORTEST_SECRET = 8
_NAMES_A_SECRET = re.compile(r"key|token|secret|password|authorization", re.IGNORECASE)
# The Responses API reports these inside a stream, with no status. The same request would meet them again.
_FINAL_CODE = re.compile(r"invalid_prompt|data_residency_mismatch|.*policy.*|(?!failed_to_download).*image.*")
_BAD_SIGNATURE = re.compile(
    r"invalid `?signature`? in `?thinking|invalid `?data`? in `?redacted_thinking|bound to a different conversation"
    r"|encrypted content .{0,200}could not be (verified|decrypted)|(corrupted|invalid) thought.signature"
    r"|thought.signature is not valid|provided without its required",
    re.IGNORECASE,
)
# pydantic-ai reads each provider's own error codes, so where it names a kind it knows best.
_KINDS: tuple[tuple[type[Exception], ModelErrorKind], ...] = (
    (sdk.ModelContextWindowExceededError, "too_long"),
    (sdk.ModelQuotaExceededError, "refused"),
    (sdk.ModelAuthenticationError, "refused"),
    (sdk.ModelTimeoutError, "timeout"),
    (sdk.ModelRateLimitError, "unavailable"),
    (sdk.ModelUnavailableError, "unavailable"),
)


def model_error(error: Exception, name: str, base_url: str | None, attempt: Attempt, key_variable: str) -> ModelError:
    if isinstance(error, ModelError):
        return error
    if is_a(error, "NoCredentialsError", "PartialCredentialsError", "NoAuthTokenError"):
        return ModelError(f"{name} needs {key_variable}. Set it in the environment or in .env.", "refused")
    if 300 <= attempt.status < 400:
        return provider_error(name, attempt.status, "a redirect")
    if isinstance(error, sdk.ModelHTTPError) or (isinstance(error, sdk.ModelAPIError) and error.body):
        return _answered(error, name, key_variable)
    if isinstance(error, sdk.ModelRequestTimeout):
        return ModelError(quoted(str(error)), "timeout")
    if isinstance(error, sdk.ModelConnectionError):
        return _unreachable(error, _origin(base_url) or name, attempt)
    said = f"{quoted(str(error)) or 'no reason given'} ({type(error).__name__})"
    if isinstance(error, sdk.UserError | sdk.ModelFeatureUnsupportedError | sdk.ContentFilterError) or not (
        attempt.sent or isinstance(error, sdk.ModelAPIError | OSError)
    ):
        return ModelError(f"{name} cannot take this request: {said}.", "refused")
    return ModelError(f"{name} gave no usable reply: {said}.", _kind(error) or "unavailable")


def refuses_signatures(error: ModelError) -> bool:
    return error.kind == "refused" and bool(_BAD_SIGNATURE.search(str(error)))


def without_secrets(text: str, attempt: Attempt, base_url: str | None, *extra_headers: Mapping[str, str]) -> str:
    """Some servers quote the key that they refuse, and errors are journaled."""
    named = [*attempt.headers.items(), *os.environ.items()]
    secrets = [value for name, value in named if _NAMES_A_SECRET.search(name)]
    secrets += [str(value) for headers in extra_headers for value in headers.values()]
    if password := urlsplit(base_url or "").password:
        secrets += [password, unquote(password)]
    for secret in sorted({re.sub(r"^(Bearer|Basic) ", "", each.strip()) for each in secrets}, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[hidden]")
    return text


def _answered(error: sdk.ModelAPIError, name: str, key_variable: str) -> ModelError:
    status, headers = getattr(error, "status_code", None), getattr(error, "headers", None)
    sorted_out = provider_error(
        name, status if status and status >= 300 else None, error.body or "", headers, key_variable
    )
    said = str(sorted_out)
    if isinstance(error, sdk.ModelAuthenticationError) and status not in (401, 403):
        said += f" Check {key_variable or 'the API key'}."
    kind = _kind(error) or sorted_out.kind
    if status == 424:  # Bedrock's word for a fault in the model behind it
        kind = "unavailable"
    return ModelError(said, kind, error.retry_after if sorted_out.retry_after is None else sorted_out.retry_after)


def _kind(error: Exception) -> ModelErrorKind | None:
    if getattr(error, "in_stream", False) and _FINAL_CODE.fullmatch(getattr(error, "provider_error_code", "") or ""):
        return "refused"
    return next((kind for category, kind in _KINDS if isinstance(error, category)), None)


def _unreachable(error: sdk.ModelConnectionError, where: str, attempt: Attempt) -> ModelError:
    causes = list(_causes(error))
    if untrusted := next((each for each in causes if isinstance(each, ssl.SSLCertVerificationError)), None):
        variable = "AWS_CA_BUNDLE" if any(is_a(each, "BotoCoreError") for each in causes) else "SSL_CERT_FILE"
        return ModelError(
            f"The certificate of {where} is not trusted ({untrusted.verify_message}). "
            f"Set {variable} to a file with your CA's certificate.",
            "refused",
        )
    if isinstance(error, sdk.ModelTimeoutError):
        if error.phase == "connect" or "handshake" in str(causes[-1]):
            return ModelError(
                f"No connection to {where} in {attempt.timeouts.connect:g} s (connect_timeout).", "timeout"
            )
        return ModelError(f"The client for {where} gave up waiting. Raise its own timeout.", "timeout")
    if error.phase == "connect":
        number = next((each.errno for each in causes if isinstance(each, ConnectionError) and each.errno), None)
        reason = os.strerror(number) if number else quoted(str(causes[-1]))
        return ModelError(f"Cannot reach {where}: {reason}. Check the URL and that it is up.")
    if error.phase is None:
        return ModelError(f"The request to {where} failed: {quoted(str(error))} ({type(causes[-1]).__name__}).")
    return ModelError(f"The connection to {where} broke in mid-reply ({type(causes[-1]).__name__}).")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _origin(url: str | None) -> str:
    parts = urlsplit(url or "")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else ""
