import asyncio
import os
import socket
import ssl
from pathlib import Path

import pytest
import trustme

from stepwell import Agent, Message
from stepwell.errors import ModelError
from stepwell.models.choose import resolve_model
from stepwell.models.failures import MAX_QUOTED
from stepwell.models.model import Request
from tests.support.model_server import CUT, Raw, chunk, error
from tests.support.provider_servers import KEY, Anthropic, Bedrock, frame


async def failure(name, emit=None, **settings):
    with pytest.raises(ModelError) as caught:
        await resolve_model(name).complete(Request([Message("user", "Hi.")], settings=settings), emit)
    return caught.value


async def test_an_error_has_its_kind_and_the_sdk_does_not_retry(api):
    kinds = {400: "refused", 401: "refused", 404: "refused", 429: "unavailable", 500: "unavailable"}
    api.script = [api.error(status, "Not now", {"Retry-After": "7"}) for status in kinds]
    for count, (status, kind) in enumerate(kinds.items(), 1):
        found = await failure(api.NAME)
        assert (found.kind, found.retry_after, len(api.requests)) == (kind, 7, count)
        assert str(found).startswith(f"{api.NAME} answered {status}: Not now.")


async def test_the_loop_retries_and_journals_each_attempt(api):
    api.script = [api.error(429, "Slow down", {"Retry-After": "0"}), "OK"]
    seen = []
    run = await Agent(api.NAME).run("Hi.", on_event=seen.append)
    assert run.output == "OK"
    assert [event.retry_in for event in seen if event.type == "request_failed"] == [0]


async def test_google_states_its_wait_in_the_body(google):
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "12s"}
    google.script = [google.error(429, "You exceeded your current quota.", details=[wait])]
    found = await failure(google.NAME)
    assert (found.kind, found.retry_after) == ("unavailable", 12)


async def test_google_refuses_a_wrong_key_with_400(google):
    why = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
    google.script = [google.error(400, "API key not valid. Please pass a valid API key.", details=[why])]
    assert str(await failure(google.NAME)).endswith("Check GEMINI_API_KEY.")


async def test_spent_credit_is_final(anthropic):
    anthropic.script = [anthropic.error(400, "Your credit balance is too low to access the Anthropic API.")]
    found = await failure(anthropic.NAME)
    assert found.kind == "refused"
    assert "add credit" in str(found)


async def test_too_long(api):
    api.script = [api.error(400, api.TOO_LONG)]
    assert (await failure(api.NAME)).kind == "too_long"


@pytest.mark.parametrize("padding", [0, MAX_QUOTED - 15])
async def test_a_key_that_the_server_quotes_is_hidden(api, padding):
    api.script = [api.error(401, f"{'x' * padding} {KEY} is wrong, and so is my-own-header")]
    found = await failure(api.NAME, extra_headers={"X-Team": "my-own-header"})
    assert KEY[:8] not in str(found)
    assert "my-own-header" not in str(found)
    assert api.KEY_VARIABLE in str(found)
    assert (found.__cause__, found.__context__) == (None, None)


@pytest.mark.parametrize("ending", ["closes", "drops", "reports"])
async def test_a_stream_that_breaks_anywhere_is_never_a_reply(api, ending):
    pieces = api.reply(["Paying.", ("pay", {"amount": 100})]).pieces[: -api.ENDING]
    last = {"closes": [], "drops": [CUT], "reports": [api.overloaded()]}[ending]
    for count in range(len(pieces) + 1):
        api.script = [Raw([*pieces[:count], *last])]
        found = await failure(api.NAME)
        assert found.kind == "unavailable", (count, found)
        assert ending != "reports" or "Overloaded" in str(found)


async def test_a_chat_stream_with_no_finish_reason_is_not_a_reply(server):
    server.script = [Raw([chunk(content="The answer is")]), "Whole."]
    assert "middle of the reply" in str(await failure("openai-chat:test"))
    assert (await Agent("openai-chat:test").run("Hi.")).output == "Whole."


async def test_nonsense_is_a_model_error(api):
    for body in (b"<html>Sign in</html>", b"data: {not json\n\n", b'data: {"type": 5}\n\n'):
        api.script = [Raw([body])]
        assert (await failure(api.NAME)).kind == "unavailable"


async def test_a_refusal_fails_the_run_as_filtered(anthropic):
    anthropic.script = [Raw([piece.replace(b"end_turn", b"refusal") for piece in anthropic.reply("No.").pieces])]
    assert (await Agent(anthropic.NAME).run("Hi.")).error_kind == "filtered"


async def test_a_malformed_call_at_google_is_retried(google):
    google.script = [Raw([piece.replace(b"STOP", b"MALFORMED_FUNCTION_CALL") for piece in google.reply("A").pieces])]
    found = await failure(google.NAME)
    assert found.kind == "unavailable"
    assert "MALFORMED_FUNCTION_CALL" in str(found)


async def test_a_redirect_does_not_carry_the_key_elsewhere(api, server):
    os.environ |= api.environment()
    api.script = lambda body: error(307, "Moved", {"Location": f"{server.url}/chat/completions"})
    assert (await failure(api.NAME)).kind == "refused"
    assert server.connections == 0


async def test_the_timeouts_for_silence(api):
    pieces = api.reply("Hello.").pieces
    api.script = [Raw([30, *pieces]), Raw([*pieces[: -api.ENDING], 30, *pieces[-api.ENDING :]])]
    async with asyncio.timeout(20):
        first = await failure(api.NAME, first_byte_timeout=1.0)
        between = await failure(api.NAME, chunk_timeout=0.2)
    assert (first.kind, str(first)) == ("timeout", f"{api.NAME} sent nothing for 1 s (first_byte_timeout).")
    assert (between.kind, "0.2 s in mid-reply (chunk_timeout)" in str(between)) == ("timeout", True)


async def test_the_timeout_for_connecting(api):
    with socket.create_server(("127.0.0.1", 0)) as mute:  # it never answers the TLS handshake
        api.origin = api.url = f"https://127.0.0.1:{mute.getsockname()[1]}"
        os.environ |= api.environment()
        async with asyncio.timeout(4):
            found = await failure(api.NAME, connect_timeout=0.2)
    assert (found.kind, str(found)) == ("timeout", f"No connection to {api.origin} in 0.2 s (connect_timeout).")


async def test_a_server_that_is_down(api):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        api.origin = api.url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        os.environ |= api.environment()
        found = await failure(api.NAME)
    assert found.kind == "unavailable"
    assert str(found).startswith(f"Cannot reach {api.origin}: Connection refused.")


@pytest.mark.parametrize(("kind", "variable"), [(Anthropic, "SSL_CERT_FILE"), (Bedrock, "AWS_CA_BUNDLE")])
async def test_an_untrusted_certificate_names_the_variable_that_cures_it(kind, variable):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path("ca.pem")
    with kind(tls) as api:
        os.environ |= api.environment()
        found = await failure(api.NAME)
        assert (found.kind, variable in str(found)) == ("refused", True)
        os.environ[variable] = os.path.abspath("ca.pem")
        assert (await Agent(api.NAME).run("Hi.")).output == "OK"


async def test_a_listeners_error_is_not_blamed_on_the_model(anthropic):
    def emit(delta):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        await resolve_model(anthropic.NAME).complete(Request([Message("user", "Hi.")]), emit)


async def test_a_cancelled_request_leaves_the_client_usable(api):
    api.script = [Raw([*api.reply("Hello.").pieces[: -api.ENDING], 30]), "OK"]
    heard, model, request = asyncio.Event(), resolve_model(api.NAME), Request([Message("user", "Hi.")])
    task = asyncio.create_task(model.complete(request, lambda delta: heard.set()))
    await heard.wait()
    task.cancel()
    async with asyncio.timeout(10):
        with pytest.raises(asyncio.CancelledError):
            await task
        assert (await model.complete(request, None)).text == "OK"


def reworded(raw, old, new):
    assert any(old.encode() in piece for piece in raw.pieces)
    return Raw([piece.replace(old.encode(), new.encode()) for piece in raw.pieces])


@pytest.mark.filterwarnings("ignore:.* is not a valid FinishReason")
async def test_a_finish_reason_that_does_not_mean_whole_is_never_a_reply(anthropic, google, bedrock, responses):
    step = ["Paying.", ("pay", {"amount": 1})]
    endings = [
        (anthropic, anthropic.reply(step), 'tool_use", "stop', ["server_timeout", "schema_enforcement_failed"]),
        (google, google.reply(step), "STOP", ["FINISH_REASON_UNSPECIFIED"]),
        (responses, responses.reply("Half", cut_off=True), "max_output_tokens", ["max_messages", "steered"]),
    ]
    for api, raw, usual, reasons in endings:
        for reason in [*reasons, "UNHEARD_OF"]:
            api.script = [reworded(raw, usual, reason + ('", "stop' if api is anthropic else ""))]
            found = await failure(api.NAME)
            assert (found.kind, f"finish reason {reason}." in str(found)) == ("unavailable", True)
    bedrock.script = [Raw([*bedrock.reply(step).pieces[:-2], frame("messageStop", {"stopReason": "unheard_of"})])]
    assert "finish reason unheard_of" in str(await failure(bedrock.NAME))


@pytest.mark.parametrize(("reason", "kind"), [("eos", None), ("max_tokens", "cut_off")])
async def test_another_servers_word_for_a_usual_ending(server, reason, kind):
    server.script = [Raw([chunk(content="Yes."), chunk(reason)])]
    run = await Agent("openai-chat:test", model_settings={"max_retries": 0}).run("Hi.")
    assert (run.error_kind or None) == kind


async def test_a_window_that_fills_in_mid_reply_is_too_long(anthropic):
    anthropic.script = [reworded(anthropic.reply("Half"), "end_turn", "model_context_window_exceeded")]
    assert (await failure(anthropic.NAME)).kind == "too_long"


@pytest.mark.parametrize(
    ("code", "message", "kind", "wait"),
    [
        ("context_length_exceeded", "Your input exceeds the context window of this model.", "too_long", None),
        ("rate_limit_exceeded", "Rate limit reached. Please try again in 11.5s.", "unavailable", 11.5),
        ("insufficient_quota", "You exceeded your current quota.", "refused", None),
        ("invalid_prompt", "Your prompt was flagged.", "refused", None),
        ("image_too_large", "Too large.", "refused", None),
        ("server_error", "Oops.", "unavailable", None),
    ],
)
async def test_a_failure_that_the_responses_api_reports_in_its_stream(responses, code, message, kind, wait):
    for raw in responses.failures(code, message):
        responses.script = [raw]
        found = await failure(responses.NAME)
        assert (found.kind, found.retry_after) == (kind, wait)


async def test_a_password_in_the_address_is_hidden(api):
    os.environ |= {name: value.replace("//", "//me:open%21sesame@") for name, value in api.environment().items()}
    api.script = [api.error(401, "open!sesame is wrong")]
    assert "[hidden] is wrong" in str(await failure(api.NAME))


async def test_a_header_that_is_not_text(anthropic):
    assert "Header 'X-Team' must have text" in str(await failure(anthropic.NAME, extra_headers={"X-Team": 5}))


async def test_a_chain_of_providers_acts_on_one_whole_reply_and_stores_no_key(
    anthropic, google, bedrock, responses, caplog
):
    paid = []

    def pay(amount: int) -> str:
        """Pay."""
        paid.append(amount)
        return "paid"

    anthropic.script = [Raw(anthropic.reply(("pay", {"amount": 1})).pieces[:-2]), anthropic.error(401, KEY), "Done."]
    google.script = [google.error(401, KEY)] * 2
    bedrock.script = [Raw([*bedrock.reply(("pay", {"amount": 2})).pieces[:-2], bedrock.overloaded()])] * 2
    responses.script = [responses.error(500, KEY, {"Retry-After": "0"}), ("pay", {"amount": 3})]
    run = await Agent([api.NAME for api in (anthropic, google, bedrock, responses)], tools=[pay]).run("Pay.")
    assert (run.output, paid) == ("Done.", [3])
    stored = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert b"Every model failed" in stored
    assert KEY.encode() not in stored + caplog.text.encode()
