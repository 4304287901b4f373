import pytest

from stepwell.memory import VectorDB
from tests.support.embedders import Words
from tests.support.postgres import need_pgvector, postgres, postgres_url  # noqa: F401


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    return f"sqlite:///{tmp_path}/test.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def words():
    return Words()


@pytest.fixture
def vector_url(url):
    if url.startswith("postgres"):
        need_pgvector()
    return url


@pytest.fixture
def store(vector_url, words):
    with VectorDB(vector_url, model=words) as db:
        yield db
