"""Naming a Postgres journal, migrating it, and using it from the command line."""

import asyncio
import os
import shlex
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from psycopg.conninfo import conninfo_to_dict

from stepwell.cli.main import main
from stepwell.errors import JournalError, UsageError
from stepwell.journal.columns import escaped, unescaped
from stepwell.journal.location import journal_location, journal_path, open_journal
from stepwell.journal.postgres import upgrading
from stepwell.journal.postgres.connecting import REVISION, parameters
from stepwell.journal.postgres.url import PostgresUrl
from stepwell.journal.store import find_run
from stepwell.viewer.actions import Actions
from stepwell.viewer.journals import Journals
from tests.journal.test_contract import append
from tests.journal.test_postgres import sql
from tests.support.model_server import by_turn
from tests.support.postgres import PASSWORD, shared_postgres
from tests.support.processes import stepwell, stepwell_json, wait_until, write

STORE = Path(__file__).parents[2] / "compat/src/aixtools/a2a/google_sdk/store"
TOOLS = """
    import pathlib, time
    from stepwell import Tool

    @Tool(approval=True)
    def pay() -> str:
        "Pay."
        while pathlib.Path("wait").exists():
            time.sleep(0.01)
        return "paid"
"""


@pytest.fixture
def new_url():
    """Of a database that does not exist."""
    return shared_postgres().url(f"new-{os.urandom(4).hex()}")


def upgrade(url):
    return upgrading.upgrade(PostgresUrl.parse(url))


def read(url):
    return asyncio.run(open_journal(url).row("r"))


def as_asyncpg(url):
    return url.replace("postgresql:", "postgresql+asyncpg:")


@pytest.mark.parametrize("scheme", ["postgresql", "postgres", "postgresql+asyncpg", "postgresql+psycopg"])
@pytest.mark.parametrize(
    ("rest", "shown", "password"),
    [
        ("me:p@s/s:#w?rd@db:5433/app", "me@db:5433/app", "p@s/s:#w?rd"),
        ("me:a%40b@[::1]:1,b:2/app?ssl=true", "me@[::1]:1,b:2/app?sslmode=require", "a@b"),
        ("db/app?user=a@b&password=s%26&prepared_statement_cache_size=0", "db/app?user=a%40b", "s&"),
        ("/app?host=/run/pg", "/app?host=/run/pg", None),
    ],
)
def test_usual_spellings_of_a_url(scheme, rest, shown, password):
    url = PostgresUrl.parse(f"{scheme}://{rest}")
    assert (url.shown, parameters(url).get("password")) == (f"postgresql://{shown}", password)
    assert parameters(url)["dbname"] == "app"


@given(st.text("a0 %@:/?#&=+'\\\né🚀", min_size=1))
def test_any_password_is_kept_and_never_shown(password):
    url = PostgresUrl.parse(f"postgresql://me:{quote(password, safe='')}@db/app")
    assert url.shown == "postgresql://me@db/app"
    assert conninfo_to_dict(url.with_secrets)["password"] == password
    assert PostgresUrl.parse(url.with_secrets) == url


@given(*[st.text("a0d8\0\ud800\udc00\ufdd0")] * 2)
def test_escaped_text_is_storable_and_keeps_its_prefixes(start, end):
    assert b"\0" not in escaped(start).encode()
    assert unescaped(escaped(start + end)) == start + end
    assert escaped(start + end).startswith(escaped(start))


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://me:SECRET/app",
        "postgresql://me:SECRET?x=y@127.0.0.1/app",
        "postgresql://me:SECRET@127.0.0.1/app?colour=red",
        "postgresql:/me:SECRET@127.0.0.1/app",
        "host=127.0.0.1 password=SECRET",
        "mysql://me:SECRET@127.0.0.1/app",
    ],
)
def test_a_bad_url_is_refused_without_its_password(text):
    with pytest.raises(UsageError, match="postgresql://") as caught:
        parameters(journal_location(text))
    assert "SECRET" not in str(caught.value)


def test_each_way_to_miss_the_database_names_its_cure(new_url):
    server = shared_postgres()
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for url, cure in (
            (new_url, "does not exist.*stepwell db upgrade"),
            (server.new_database(), "no journal yet.*stepwell db upgrade"),
            (server.url().replace(PASSWORD, PASSWORD * 2), "password authentication failed.*PGPASSWORD"),
            (new_url.replace(f":{server.port}/", f":{silent.getsockname()[1]}/"), "refused.*server runs"),
        ):
            with pytest.raises(JournalError, match=cure) as caught:
                read(url)
            assert PASSWORD not in str(caught.value)


def test_postgres_url_counts_only_in_the_asyncpg_spelling_and_after_an_upgrade(capsys):
    url = os.environ["POSTGRES_URL"] = shared_postgres().new_database()
    assert journal_path().endswith("journal.db")
    assert main(["db", "upgrade"]) == 2
    os.environ["POSTGRES_URL"] = as_asyncpg(url)
    assert main(["runs"]) == 1
    assert "from POSTGRES_URL. If that is meant for another program" in capsys.readouterr().err
    assert sql(url, "SELECT FROM pg_namespace WHERE nspname = 'stepwell_journal'") == []
    assert main(["db", "upgrade"]) == main(["runs"]) == 0
    assert f"No runs in {url.replace(f':{PASSWORD}', '')}" in capsys.readouterr().err
    os.environ["STEPWELL_JOURNAL"] = "mine.db"
    assert journal_path().endswith("mine.db")


def test_several_upgrades_at_once_create_one_database(new_url):
    os.environ["STEPWELL_JOURNAL"] = new_url
    with ThreadPoolExecutor() as threads:
        reports = list(threads.map(lambda _: stepwell_json("db", "upgrade"), range(3)))
    assert sum(report["created"] for report in reports) == 1
    assert sorted(str(report["before"]) for report in reports) == [REVISION, REVISION, "None"]
    assert read(new_url) is None


def test_a_schema_that_is_behind_or_ahead_is_refused():
    url = shared_postgres().new_journal()
    sql(url, "UPDATE stepwell_journal.alembic_version SET version_num = '9999'")
    for attempt in (read, upgrade):
        with pytest.raises(JournalError, match=r"is ahead.*Upgrade Stepwell"):
            attempt(url)
    sql(url, "UPDATE stepwell_journal.alembic_version SET version_num = '0001'")
    with pytest.raises(JournalError, match=r"is behind.*stepwell db upgrade"):
        read(url)
    assert upgrade(url) == (False, "0001", REVISION)
    assert read(url) is None


def test_a_revision_that_the_user_generated_is_not_ahead(monkeypatch):
    url = shared_postgres().new_journal()
    monkeypatch.setattr(upgrading, "MIGRATIONS", shutil.copytree(upgrading.MIGRATIONS, Path("copy")))
    write("copy/versions/own.py", f"revision, down_revision = 'own', '{REVISION}'\ndef upgrade(): pass")
    assert upgrade(url).after == "own"
    assert read(url) is None


def test_an_ordinary_role_shares_a_database_with_other_programs(caplog):
    server = shared_postgres()
    url = server.new_owner(server.new_database())
    sql(url, "CREATE TABLE alembic_version AS SELECT 'theirs' AS version_num; CREATE TABLE tasks (id int)")
    sql(url, "CREATE TABLE runs (id int); CREATE TABLE push_notification_configs "
        "(task_id varchar(36), config_id varchar(255), config_data bytea)")  # fmt: skip
    upgrade(url)
    assert "tasks belongs to another program" in caplog.text
    assert asyncio.run(open_journal(url).hold("r"))
    asyncio.run(append(open_journal(url), "r"))
    assert sql(url, "SELECT * FROM alembic_version") == [("theirs",)]
    assert sql(url, "SELECT * FROM runs") == sql(url, "SELECT owner FROM push_notification_configs") == []
    with pytest.raises(JournalError, match="permission denied to create database"):
        upgrade(url + "_other")
    with pytest.raises(JournalError, match="encoded in LATIN1"):
        upgrade(server.new_database("ENCODING LATIN1 TEMPLATE template0"))


async def test_the_a2a_sdk_works_on_what_the_aixtools_scripts_make(new_url):
    from a2a.server.context import ServerCallContext
    from a2a.server.tasks import DatabasePushNotificationConfigStore, DatabaseTaskStore
    from a2a.types import Task, TaskPushNotificationConfig, TaskState, TaskStatus
    from sqlalchemy.ext.asyncio import create_async_engine

    def run(*words):
        done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert PASSWORD not in done.stdout + done.stderr
        return done.stdout + done.stderr

    write(".env", f"POSTGRES_URL={as_asyncpg(new_url)}")
    alembic = ["-m", "alembic", "--config", STORE / "alembic.ini"]
    assert "created successfully" in run(STORE / "ensure_database.py")
    assert f"-> {REVISION}" in run(*alembic, "upgrade", "head")
    sql(new_url, "CREATE TABLE someone_elses (id int)")
    assert "No new upgrade operations detected" in run(*alembic, "check")
    assert await open_journal().row("r") is None

    engine, context = create_async_engine(as_asyncpg(new_url)), ServerCallContext()
    tasks = DatabaseTaskStore(engine=engine, create_table=False)
    task = Task(id="t", context_id="c", status=TaskStatus(state=TaskState.TASK_STATE_WORKING))
    await tasks.save(task, context)
    assert (await tasks.get("t", context)).status == task.status
    pushes = DatabasePushNotificationConfigStore(engine=engine, create_table=False)
    await pushes.set_info("t", TaskPushNotificationConfig(id="p", task_id="t", url="http://127.0.0.1/"), context)
    assert [config.id for config in await pushes.get_info("t", context)] == ["p"]
    await engine.dispose()


def test_the_printed_resume_command_has_no_password_and_works(server):
    url, server.script = shared_postgres().new_journal(), by_turn(("pay", {}), "done")
    said = stepwell("run", "pay", "--tools", write("tools.py", TOOLS), "--journal", url, expect=3).stderr
    assert PASSWORD not in said
    command = shlex.split(next(line for line in said.splitlines() if line.endswith("--approve")))
    assert subprocess.run(command, env=os.environ | {"PGPASSWORD": PASSWORD}, capture_output=True).stdout == b"done\n"


def test_the_commands_work_on_postgres(server, capsys):
    os.environ["STEPWELL_JOURNAL"], server.script = shared_postgres().new_journal(), by_turn("a\0\ud800")
    source = stepwell_json("run", "hi")["id"]
    for words in ("runs", "show last", "export last -o run.jsonl", "fork last --at 3", f"diff last {source}"):
        assert main(words.split()) == 0, words
    for words in ("replay last", f"db delete {source}", "import run.jsonl", "cancel last"):
        assert main(words.split()) == 0, words
    assert PASSWORD not in "".join(capsys.readouterr())
    assert not Path(".stepwell").exists()


async def test_the_viewer_resumes_a_run_without_showing_the_password(server):
    url, server.script = shared_postgres().new_journal(), by_turn(("pay", {}), "done")
    paused = stepwell_json("run", "pay", "--tools", write("tools.py", TOOLS), "--journal", url, expect=3)
    journals, wait = Journals(url), write("wait", "")
    assert journals.scan() == []
    actions, journal = Actions(journals.path(None)), open_journal(url)
    decision = {"call": paused["pending"][0]["id"], "verdict": "approve", "attempt": 0}
    try:
        assert "The run goes on" in (await actions.decide(await find_run(journal, "last"), decision))["message"]
        [child] = actions._drivers
        assert PASSWORD not in " ".join(psutil.Process(child.pid).cmdline())
    finally:
        wait.unlink()
    wait_until(lambda: child.poll() is not None)
    assert (await find_run(journal, "last")).status == "finished"


@pytest.mark.parametrize("name", ["STEPWELL_JOURNAL", "POSTGRES_URL"])
def test_a_users_tests_stay_off_their_real_database(name):
    url = shared_postgres().new_journal()
    write(".env", f"{name}={as_asyncpg(url)}")
    code = """
        from stepwell import Agent
        from stepwell.testing import Scripted
        def test_it(): assert Agent(Scripted("ok")).run_sync("hi").output == "ok"
    """
    subprocess.run([sys.executable, "-m", "pytest", "-q", write("test_it.py", code)], check=True)
    assert sql(url, "SELECT FROM stepwell_journal.runs") == []
