"""A real Postgres on loopback. Import the fixtures where they are needed; `postgres_url` is an empty database."""

import atexit
import functools
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pytest

PASSWORD = "only-for-tests"
MISSING = "postgres is not on PATH"


class Postgres:
    """A new cluster, whose superuser is `postgres`. Under root it runs as `nobody`, since it refuses to run as root."""

    def __init__(self, **settings):
        self._programs = Path(shutil.which("postgres")).resolve().parent
        self._settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off"} | settings
        self._names = itertools.count()
        self._process = None
        self._has_template = False
        self.folder = Path(tempfile.mkdtemp(prefix="stepwell-postgres-"))
        self._as_owner = {"cwd": self.folder}
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            import pwd

            shutil.chown(self.folder, "nobody")
            self._as_owner |= {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "extra_groups": []}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def __enter__(self):
        try:
            (self.folder / "password").write_text(PASSWORD)
            (self.folder / "password").chmod(0o644)
            options = ["-U", "postgres", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N"]
            subprocess.run(
                [self._programs / "initdb", *options, "data"], check=True, stdout=subprocess.DEVNULL, **self._as_owner
            )
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        options = [f"--{name}={value}" for name, value in (self._settings | {"port": self.port}).items()]
        with (self.folder / "log").open("ab") as log:
            command = [self._programs / "postgres", "-D", "data", *options]
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_owner)
        deadline = time.monotonic() + 60
        while True:
            try:
                return self.execute("SELECT 1")
            except psycopg.OperationalError:
                assert self._process.poll() is None, (self.folder / "log").read_text()
                assert time.monotonic() < deadline, "Postgres did not start"
                time.sleep(0.05)

    def stop(self, *, cleanly=False):
        """Unless `cleanly`, as in a crash: connections break, and the next `start` recovers from the log."""
        if self._process:
            self._process.send_signal(signal.SIGINT if cleanly else signal.SIGQUIT)
            self._process.wait()
            self._process = None

    def url(self, database="postgres", user="postgres"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def execute(self, sql):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(sql)

    def new_database(self, options=""):
        """The superuser's URL of an empty database."""
        name = f"test_{next(self._names)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def new_journal(self):
        """The URL of a database that `stepwell db upgrade` has prepared."""
        if not self._has_template:
            from stepwell.journal.postgres.upgrading import upgrade
            from stepwell.journal.postgres.url import PostgresUrl

            upgrade(PostgresUrl.parse(self.url("journal_template")))
            self._has_template = True
        return self.new_database("TEMPLATE journal_template")

    def new_owner(self, url):
        """The URL of the same database for a new, ordinary role that owns it."""
        role, database = f"role_{next(self._names)}", url.rpartition("/")[2]
        self.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'; ALTER DATABASE {database} OWNER TO {role}")
        return self.url(database, role)


@functools.cache
def shared_postgres():
    """One server for this process, however many modules import the fixtures. Start your own to stop or crash it."""
    if not shutil.which("postgres"):
        pytest.skip(MISSING)
    server = Postgres(max_connections=300).__enter__()
    atexit.register(server.__exit__)
    return server


def need_pgvector():
    with psycopg.connect(shared_postgres().url()) as connection:
        if not connection.execute("SELECT FROM pg_available_extensions WHERE name = 'vector'").rowcount:
            pytest.skip("the postgres on PATH has no pgvector")


@pytest.fixture
def postgres():
    return shared_postgres()


@pytest.fixture
def postgres_url():
    return shared_postgres().new_database()


@pytest.fixture
def journal_url():
    return shared_postgres().new_journal()
