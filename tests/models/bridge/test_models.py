"""Names, model objects, keys and the life of the clients."""

import asyncio
import os
import subprocess
import sys

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel as SdkTestModel
from pydantic_ai.models.wrapper import WrapperModel

from stepwell import Agent
from stepwell.errors import MissingExtra, UsageError
from stepwell.models.bridge import clients
from stepwell.models.choose import resolve_model
from tests.support.processes import write
from tests.support.provider_servers import KEY, Bedrock


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def claude(api, key=KEY, **options):
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    return AnthropicModel("claude-haiku-4-5", provider=AnthropicProvider(api_key=key, base_url=api.origin), **options)


def python(source):
    script = write("script.py", source)
    return subprocess.run([sys.executable, "-W", "always", script], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("anthropic:claude-haiku-4-5", "ANTHROPIC_API_KEY"),
        ("google:gemini-2.5-flash", "GOOGLE_API_KEY or GEMINI_API_KEY"),
        ("openai-responses:gpt-5", "OPENAI_API_KEY"),
        ("deepseek:deepseek-chat", "DEEPSEEK_API_KEY"),
        (Bedrock.NAME, "AWS_REGION"),
    ],
)
@pytest.mark.parametrize("value", [None, "", " "])
def test_a_missing_key_names_its_variable(name, variable, value):
    if value is not None:
        os.environ[variable.split()[0]] = value
    with pytest.raises(UsageError) as caught:
        resolve_model(name)
    assert str(caught.value) == f"{name} needs {variable}. Set it in the environment or in .env."


async def test_missing_aws_credentials_name_their_variables(bedrock):
    del os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"]
    run = await Agent(bedrock.NAME).run("Hi.")
    assert (run.error_kind, bedrock.requests) == ("refused", [])
    assert "AWS_ACCESS_KEY_ID" in run.error
    os.environ |= bedrock.environment()
    assert (await Agent(bedrock.NAME).resume(run.id)).output == "OK"


async def test_keys_and_addresses_come_from_the_env_file(api):
    write(".env", "".join(f"{name}={os.environ.pop(name)}\n" for name in api.environment()))
    assert (await Agent(api.NAME).run("Hi.")).output == "OK"


async def test_a_key_is_trimmed_and_a_changed_one_is_used(anthropic):
    for key in (" first-key\n", "second-key"):
        os.environ["ANTHROPIC_API_KEY"] = key
        await Agent(anthropic.NAME).run("Hi.")
    assert [headers["Authorization"] for headers in anthropic.headers] == ["Bearer first-key", "Bearer second-key"]


@pytest.mark.parametrize(
    ("variable", "value", "said"),
    [("ANTHROPIC_API_KEY", "sk-“quoted”", "ANTHROPIC_API_KEY holds"), ("ANTHROPIC_BASE_URL", "127.0.0.1", "base URL")],
)
def test_a_mistyped_variable(anthropic, variable, value, said):
    os.environ[variable] = value
    with pytest.raises(UsageError, match=said):
        resolve_model(anthropic.NAME)


@pytest.mark.parametrize("provider", ["antropic", "gateway/nobody", "llama3"])
def test_a_provider_that_nobody_knows(provider):
    with pytest.raises(UsageError, match=f"no model provider '{provider}'. Choose one of: .*anthropic.*openai"):
        resolve_model(f"{provider}:model")


@pytest.mark.parametrize(
    ("name", "hidden", "cure"),
    [
        ("anthropic:x", "pydantic_ai", "stepwell[providers]"),
        ("groq:x", "pydantic_ai", "stepwell[providers]"),
        ("anthropic:x", "anthropic", "stepwell[providers]"),
        ("groq:x", "groq", "pydantic-ai-slim[groq]"),
    ],
)
def test_a_missing_sdk_gives_the_install_command(monkeypatch, name, hidden, cure):
    monkeypatch.setitem(sys.modules, hidden, None)
    ours = ("stepwell.models.bridge.providers", "pydantic_ai.exceptions") if hidden == "pydantic_ai" else ()
    for module in (*ours, f"pydantic_ai.providers.{hidden}"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    with pytest.raises(UsageError if (name, hidden) == ("groq:x", "pydantic_ai") else MissingExtra) as caught:
        resolve_model(name)
    assert str(caught.value).endswith(f"pip install '{cure}'")


async def test_a_provider_from_the_long_tail(server):
    os.environ["VLLM_BASE_URL"] = server.url
    server.script = [("add", {"a": 1, "b": 2}), "3"]
    run = await Agent("vllm:some-model", tools=[add]).run("Add.")
    assert (run.output, run.messages[2].text) == ("3", "3")


def test_the_window_is_the_models_own(anthropic):
    assert resolve_model("anthropic:claude-haiku-4-5").context_window == 200_000


async def test_a_model_object_keeps_its_own_settings_and_hides_its_key(anthropic):
    model = claude(anthropic, "key-given-in-code", settings={"cache": False, "max_tokens": 5})
    anthropic.script = ["OK", anthropic.error(500, "key-given-in-code broke it")]
    agent = Agent(WrapperModel(model), model_settings={"max_retries": 0})
    assert (await agent.run("Hi.")).messages[1].model == anthropic.NAME
    assert anthropic.requests[0]["max_tokens"] == 5
    assert "cache_control" not in anthropic.requests[0]
    assert "[hidden] broke it" in (await agent.run("Hi.")).error
    assert len(anthropic.requests) == 2


def test_a_model_object_is_named_for_its_api(responses):
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel

    chain = resolve_model(FallbackModel(OpenAIResponsesModel("gpt-5"), OpenAIChatModel("gpt-4o")))
    assert chain.name == resolve_model(chain.name).name == "openai-responses:gpt-5,openai-chat:gpt-4o"


async def test_a_boto_client_of_the_users_is_not_retried_and_keeps_its_own_time_to_connect(bedrock):
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    model = BedrockConverseModel("us.amazon.nova-pro-v1:0", provider=BedrockProvider(region_name="us-east-1"))
    bedrock.script = lambda body: bedrock.error(500, "Oops")
    assert (await Agent(model, model_settings={"max_retries": 0}).run("Hi.")).error_kind == "unavailable"
    assert "take connect_timeout" in (await Agent(model, model_settings={"connect_timeout": 1}).run("Hi.")).error
    assert len(bedrock.requests) == 1


async def test_a_model_objects_own_headers_are_hidden(anthropic):
    anthropic.script = [anthropic.error(403, "pass-for-the-proxy has expired")]
    run = await Agent(claude(anthropic, settings={"extra_headers": {"X-Pass": "pass-for-the-proxy"}})).run("Hi.")
    assert "[hidden] has expired" in run.error


async def test_pydantic_ais_own_test_models():
    def answer(messages, info):
        return ModelResponse([ToolCallPart("add", {"a": 1, "b": 2}) if len(messages) == 1 else TextPart("Three.")])

    seen = []
    run = await Agent(FunctionModel(answer), tools=[add]).run("Add.", on_event=seen.append)
    assert (run.output, run.messages[2].text) == ("Three.", "3")
    assert [event.text for event in seen if event.type == "text"] == ["Three."]
    assert (await Agent(SdkTestModel(), tools=[add]).run("Add.")).output == '{"add":"0"}'


async def test_runs_on_one_loop_share_a_connection(api):
    for _ in range(3):
        assert (await Agent(api.NAME).run("Hi.")).output == "OK"
    assert api.connections == 1


async def test_concurrent_runs_each_get_their_own_reply(api):
    api.script = lambda body: next(f"n{n}n" for n in range(20) if f"n{n}n" in str(body))
    runs = await asyncio.gather(*(Agent(api.NAME).run(f"n{n}n") for n in range(20)))
    assert [run.output for run in runs] == [f"n{n}n" for n in range(20)]


async def test_a_model_object_for_each_run_does_not_pile_up_clients(anthropic, monkeypatch):
    monkeypatch.setattr(clients, "MAX_KEPT", 2)
    models = [claude(anthropic) for _ in range(4)]
    for model in models:
        await Agent(model).run("Hi.")
    assert [model.client.is_closed() for model in models] == [True, True, False, False]
    assert (await Agent(models[0]).run("Hi.")).output == "OK"


def test_successive_run_sync_calls_each_close_their_client(anthropic):
    model = claude(anthropic)
    for agent in (Agent(anthropic.NAME), Agent(model)):
        assert [agent.run_sync("Hi.").output for _ in range(2)] == ["OK", "OK"]
    assert len(anthropic.requests) == 4
    assert model.client.is_closed()


@pytest.mark.slow
def test_successive_run_sync_calls_and_threads_give_no_warnings(anthropic, google, bedrock, responses):
    done = python(f"""
        import gc
        import warnings
        from concurrent.futures import ThreadPoolExecutor
        from pydantic_ai.models import infer_model
        from pydantic_ai.exceptions import DeprecatedModelWarning
        from stepwell import Agent

        warnings.simplefilter("ignore", DeprecatedModelWarning)
        names = {[api.NAME for api in (anthropic, google, bedrock, responses)]}
        for model in [*names, *map(infer_model, names[:2])]:
            agent = Agent(model)
            print(*[agent.run_sync("Hi.").output for _ in range(2)])
        with ThreadPoolExecutor(2) as pool:
            print(*pool.map(lambda name: Agent(name).run_sync("Hi.").output, names[:1] * 4))
        gc.collect()
    """)
    assert done.stderr == ""
    assert done.stdout.split() == ["OK"] * 16
    assert sum(len(api.requests) for api in (anthropic, google, bedrock, responses)) == 16


def test_the_openai_path_imports_none_of_this(server):
    done = python("""
        import sys
        from stepwell import Agent

        assert Agent().run_sync("Hi.").output == "OK"
        heavy = ("pydantic_ai", "httpx", "genai_prices", "stepwell.models.bridge", "stepwell.models.fallback")
        print([name for name in sys.modules if name.startswith(heavy)])
    """)
    assert done.stdout == "[]\n", done.stderr
