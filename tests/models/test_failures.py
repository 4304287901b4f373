import pytest

from stepwell.models.failures import provider_error


@pytest.mark.parametrize(
    "message",
    [
        "input length and `max_tokens` exceed context limit: 196395 + 64000 > 204698",
        "Too many input tokens. Max input tokens: 8192, request input token count: 9000",
        "The model returned the following errors: too many total text bytes: 9000001 > 9000000",
        "Input Tokens Exceeded: Number of input tokens exceeds maximum length.",
        "Please reduce the length of the messages or completion.",
    ],
)
def test_each_providers_words_for_too_long(message):
    assert provider_error("m", 400, {"message": message}).kind == "too_long"


@pytest.mark.parametrize(
    ("message", "wait"),
    [
        ("Please try again in 250ms.", 0.25),
        ("Please try again in 1h2m3.5s.", 3723.5),
        ("Please retry after 6 seconds.", 6),
        ("Please try again in a while.", None),
        ("Too many tokens, please wait before trying again.", None),
    ],
)
def test_a_wait_in_words_counts_unless_a_header_gives_one(message, wait):
    found = provider_error("m", 429, message)
    assert (found.kind, found.retry_after) == ("unavailable", wait)
    assert provider_error("m", 429, message, {"Retry-After": "2"}).retry_after == 2


def test_a_request_above_the_whole_rate_limit_is_not_retried():
    found = provider_error("m", 429, "Request too large for gpt-4o in organization o on tokens per min (TPM): Limit 9")
    assert (found.kind, "context_window" in str(found)) == ("refused", True)


def test_an_impossible_date_is_no_wait():
    assert provider_error("m", 503, "", {"Retry-After": "Fri, 31 Dec 99999 23:59:59 GMT"}).retry_after is None
