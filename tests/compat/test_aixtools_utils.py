import asyncio
import json
import os
import pickle
import re
import stat
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas
import pydantic_ai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from pydantic_ai import RunContext

from aixtools.agents.agent import get_agent, run_agent
from aixtools.context import Context, auth_token_var, session_id_var, user_id_var
from aixtools.utils import config as constants
from aixtools.utils import utils
from aixtools.utils.config import Config
from aixtools.utils.config_util import get_variable_env, load_config
from aixtools.utils.enum_with_description import EnumWithDescription
from aixtools.utils.files import ensure_directory, is_text_content, read_file, write_file
from stepwell import Agent
from stepwell.errors import UsageError
from tests.support.model_server import by_turn
from tests.support.processes import write


class Speed(EnumWithDescription):
    FAST = ("fast", "Arrives tomorrow")
    SLOW = ("slow", "Arrives within a week")


class Parcel(BaseModel):
    speed: Speed = Field(description="How soon.")


def test_an_enum_has_values_and_descriptions():
    assert (Speed.FAST.value, Speed.FAST.description, Speed.FAST.__doc__) == ("fast", *["Arrives tomorrow"] * 2)
    assert (Speed("slow"), json.dumps(Speed.SLOW), pickle.loads(pickle.dumps(Speed.SLOW))) == ("slow", '"slow"', "slow")
    assert Speed.describe() == "FAST: Arrives tomorrow\nSLOW: Arrives within a week"


def described(speed: Speed):
    """Ship it.

    Args:
        speed: How soon.
    """
    return speed.description


def optional(speed: Speed | None = None):
    return speed.description


def nested(speed: Speed, parcels: list[Parcel] = ()):
    return speed.description


@pytest.mark.parametrize("function", [described, optional, nested])
@pytest.mark.parametrize("wrap", [lambda function: function, pydantic_ai.Tool])
async def test_descriptions_reach_the_model(server, function, wrap):
    server.script = [(function.__name__, {"speed": "slow"}), "Done"]
    await run_agent(get_agent(tools=[wrap(function)]), "go")
    shown = json.dumps(server.requests[0]["tools"])
    assert all(text in shown for text in ('["fast", "slow"]', "Arrives tomorrow", "Arrives within a week"))
    assert server.requests[1]["messages"][-1]["content"] == "Arrives within a week"


@pytest.mark.parametrize("dialect", ["json", "xml", "lines"])
async def test_descriptions_reach_the_model_in_a_text_dialect(server, dialect):
    await Agent(tools=[described], dialect=dialect).run("go")
    assert "Arrives within a week" in server.requests[0]["messages"][0]["content"]


def test_a_context_is_passed_around_and_shares_nothing_with_another():
    context, seen = Context(role="admin"), []
    context.set("user", "ada")
    thread = threading.Thread(target=lambda: (seen.append(context.get("user")), context.set("user", "bo")))
    thread.start()
    thread.join()
    assert (seen, context["user"], Context().get("user", "nobody")) == (["ada"], "ada", "nobody")
    context.delete("user")
    assert (context.to_dict(), "user" in context, repr(context)) == ({"role": "admin"}, False, "<Context with role>")
    assert [each.get() for each in (user_id_var, session_id_var, auth_token_var)] == [None] * 3


async def test_concurrent_tasks_keep_their_own_values():
    async def work():
        context.set("seen", context.get("user"))
        await together.wait()
        return context.get("user"), context.get("seen")

    context, together, tasks = Context(), asyncio.Barrier(2), []
    for user in ("ada", "bo"):
        context.set("user", user)
        tasks.append(asyncio.create_task(work()))
    assert (await asyncio.gather(*tasks), context.get("seen")) == ([("ada", "ada"), ("bo", "bo")], None)


@pytest.mark.parametrize("served", [False, True])
async def test_a_runs_tools_share_a_context_that_other_runs_do_not_see(server, served):
    def remember(ctx: RunContext):
        context.set("note", ctx.prompt)
        together.wait(60)

    async def recall():
        return f"{context.get('shop')} {context.get('note')}"

    async def run(name):
        if served:
            return (await Agent.run(agent, name)).output
        output, _ = await run_agent(agent, name)
        assert context.get("note") == name
        return output

    context, together, agent = Context(shop="north"), threading.Barrier(2), get_agent(tools=[remember, recall])
    steps = by_turn(("remember", {}), ("recall", {}))
    server.script = lambda body: steps(body) if len(body["messages"]) < 5 else body["messages"][-1]["content"]
    assert (await asyncio.gather(run("ada"), run("bo")), context.get("note")) == (["north ada", "north bo"], None)


def test_run_sync_hands_back_what_tools_set(server):
    def finish(ctx: RunContext[Context]):
        ctx.deps.set("done", True)

    server.script, context = [("finish", {}), "Done"], Context()
    get_agent(tools=[finish]).run_sync("go", deps=context)
    assert context.get("done") is True


class Service(Config):
    model_name: str = "small"
    workers: int = Field(2, gt=0)
    hosts: list[str] = []  # noqa: RUF012
    limits: dict[str, int] | None = None


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("45", None, "45"),
        (" 0 ", int, 0),
        ("0.5", float, 0.5),
        ("false", bool, False),
        ("On", bool, True),
        ("a, b", list, ["a", "b"]),
        ("1", list[int], [1]),
        ('{"a": 1}', dict, {"a": 1}),
        ("a/b", Path, Path("a/b")),
        ("fast", Speed, Speed.FAST),
        ("a", str.upper, "A"),
        ("", int, "default"),
    ],
)
def test_typed_reads(text, kind, value):
    os.environ["SOME_SETTING"] = text
    found = load_config().get("SOME_SETTING", "default", kind)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("kind", [int, float, bool, dict, Speed, json.loads])
def test_a_bad_value_is_named_and_not_shown(kind):
    os.environ["SOME_SETTING"] = "sk-secret"
    with pytest.raises(UsageError, match="SOME_SETTING is not a valid") as caught:
        load_config().get("SOME_SETTING", 1, kind)
    assert "secret" not in str(caught.value)


def test_fields_come_from_arguments_variables_files_and_defaults():
    assert Service().model_dump() == {"model_name": "small", "workers": 2, "hosts": [], "limits": None}
    write("base.yaml", "model: {name: filed}\nworkers: 3\nhosts: [x]\ncolour: red\nsize: 1")
    write("local.toml", 'colour = "blue"')
    write("more.json", '{"SIZE": 0}')
    write("prod.ENV", "SHAPE=round\nMODEL_NAME=")
    write(".env", 'WORKERS=4\nHOSTS=y\nLIMITS={"a": 1}')
    os.environ["HOSTS"] = "a,b"
    config = load_config("base.yaml", "local.toml", "more.json", "prod.ENV", config_class=Service)
    assert config.model_dump() == {"model_name": "filed", "workers": 4, "hosts": ["a", "b"], "limits": {"a": 1}}
    assert [config.get(name, 9) for name in ("COLOUR", "size", "shape", "WORKERS", "NONE")] == [
        "blue",
        0,
        "round",
        4,
        9,
    ]
    assert (Service(workers=5).workers, os.environ["WORKERS"]) == (5, "4")


def test_validation_names_every_problem():
    class Strict(Service):
        some_token: str

    os.environ["WORKERS"] = "0"
    with pytest.raises(UsageError, match=r"WORKERS: .* greater than 0\. SOME_TOKEN is not set.* wokrers: Extra"):
        Strict(wokrers=1)
    with pytest.raises(ValueError, match="workers"):
        Service(workers=1).workers = "many"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "{", "line 1"),
        ("a.yaml", "a: 1\nkey: [secret", "line 2"),
        ("a.toml", "a = ", "cannot be read"),
        ("a.yml", "- 1", "holds a list"),
        ("a.ini", "", "no known kind"),
        ("a.env", "two words", "line 1"),
    ],
)
def test_a_bad_settings_file(name, text, cause):
    with pytest.raises(UsageError, match="There is no settings file"):
        load_config(name)
    with pytest.raises(UsageError, match=f"{name}.*{cause}"):
        load_config(write(name, text))


def test_constants_and_variables():
    write(".env", "DATA_DIR=store\nMODEL_TIMEOUT=12\nOWN_SETTING=mine")
    assert (Path("store/db"), Path.cwd() / "prompts") == (constants.DATA_DB_DIR, constants.PROMPTS_DIR)
    assert (constants.MODEL_TIMEOUT, constants.OWN_SETTING, constants.AZURE_MODEL_NAME) == (12, "mine", None)
    assert not hasattr(constants, "MISSPELT")
    assert (get_variable_env("OWN_SETTING"), get_variable_env("UNSET", default="d")) == ("mine", "d")
    with pytest.raises(ValueError, match="UNSET is not set"):
        get_variable_env("UNSET", allow_empty=False)
    get_agent()
    assert os.environ["OWN_SETTING"] == "mine"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Café crème\nà 5 €\n", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        ("こんにちは、世界。\nありがとう\n", "cp932"),
        ("Съешь же ещё этих мягких булок\n", "cp1251"),
        ("", "utf-8"),
    ],
)
def test_text_is_read_whatever_its_encoding(text, encoding):
    path = write_file("new/folder/a.txt", text.replace("\n", "\r\n"), encoding)
    assert read_file(path) == read_file(str(path), encoding) == text
    assert read_file(path, newline="") == text.replace("\n", "\r\n")


def test_a_write_is_whole_or_does_not_happen():
    path = write_file("a.txt", "old")
    path.chmod(0o600)
    with open(path) as earlier:
        write_file(path, b"new")
        assert earlier.read() == "old"
    for content, cause in (("é", "ascii cannot hold"), (1, "Give text")):
        with pytest.raises(UsageError, match=cause):
            write_file(path, content, "ascii")
    with pytest.raises(IsADirectoryError):
        write_file(ensure_directory(ensure_directory("a/b")), "x")
    assert (read_file(path), stat.S_IMODE(path.stat().st_mode), sorted(os.listdir())) == ("new", 0o600, ["a", "a.txt"])


def test_what_is_not_text():
    with pytest.raises(FileNotFoundError):
        read_file("none.txt")
    with pytest.raises(UsageError, match=r"a\.bin is not"):
        read_file(write_file("a.bin", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0"))
    with pytest.raises(UsageError, match="not utf-8 at byte 0"):
        read_file("a.bin", "utf-8")
    cases = (b"\xff", "text/csv; charset=latin-1"), ("é".encode(), ""), (b"\xff", "image/png")
    assert [is_text_content(*case) for case in cases] == [True, True, False]


@given(st.text() | st.binary() | st.none())
def test_safe_json_loads_never_raises(text):
    assert utils.safe_json_loads(json.dumps([str(text)]), default={}) == [str(text)]
    utils.safe_json_loads(text)


def test_general_helpers():
    assert utils.safe_json_loads("[" * 100_000, "deep") == "deep"
    assert [utils.safe_json_loads(text, default={}) for text in ("{", None, "null", "\ufeff1")] == [{}, {}, None, 1]
    assert abs(datetime.fromisoformat(utils.timestamp_now()) - datetime.now(UTC)) < timedelta(minutes=5)
    assert re.fullmatch(r"\d{4}-\d\d-\d\d\.\d\d:\d\d:\d\d\.[0-9a-f]{8}", utils.timestamp_with_uuid())
    assert utils.hash_string("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert [utils.truncate("abcdef", most) for most in (6, 5, 2)] == ["abcdef", "ab...", ".."]
    assert [utils.str2bool(text) for text in ("Yes", "1", "off", "", None)] == [True, True, False, False, False]
    assert [utils.to_str(value) for value in ("a", 1, [1])] == ["'a'", "1", "[\n  1\n]"]
    assert utils.to_str(pandas.DataFrame({"n": [1]})).split() == ["n", "1"]


def test_a_member_with_a_number_can_be_shown():
    class Level(EnumWithDescription):
        LOW = 1, "The least."

    assert repr(Level(1)) == "<Level.LOW: 1>"
