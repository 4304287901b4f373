import json
import os

import pytest

from stepwell import Agent
from stepwell.errors import ModelError, UsageError
from stepwell.memory import Database, Document, VectorDB, remote_embedder
from stepwell.memory.embedding import resolve_embedder, unit_vectors
from tests.support.embedders import Words
from tests.support.model_server import Raw, error

PASSAGES = {
    "refunds": "Customers may return goods within thirty days and are reimbursed in full.",
    "shipping": "Parcels leave the warehouse each morning and arrive in two to four days.",
    "login": "Forgotten credentials can be reset from the account page.",
    "pets": "Dogs are welcome in the office on Fridays.",
}


@pytest.fixture
def endpoint(server, monkeypatch):
    """Answers with its `failures` first, then with embeddings in reverse order."""

    def respond(body):
        if server.failures:
            return server.failures.pop(0)
        data = [{"index": n, "embedding": list(each)} for n, each in enumerate(Words().embed(body["input"]))]
        return Raw([json.dumps({"data": data[::-1]}).encode()])

    monkeypatch.setattr(remote_embedder, "FIRST_PAUSE", 0.001)
    server.failures, server.respond = [], respond
    return server


@pytest.mark.real_model
def test_the_default_model_finds_a_passage_that_shares_no_word_with_the_question(vector_url):
    VectorDB(vector_url).add_documents(Document(text, id) for id, text in PASSAGES.items())
    questions = ["How do I get my money back?", "delivery time", "I lost my password", "May I bring my puppy?"]
    assert [VectorDB(vector_url).search(question, 1)[0].id for question in questions] == list(PASSAGES)


@pytest.mark.real_model
def test_the_end_of_a_dense_text_is_not_ignored():
    first, second = unit_vectors(resolve_embedder("local"), ["1," * 300 + end for end in ("volcano", "invoice")])
    assert first @ second < 0.999


@pytest.mark.real_model
@pytest.mark.slow
async def test_the_embedded_model_answers_from_both_tools():
    store, db = VectorDB(), Database("shop.db")
    store.add_documents(PASSAGES.values())
    run = await Agent(model="local", tools=[store.search_tool(k=1)]).run("Search the documents: when are dogs allowed?")
    assert "Friday" in run.output
    db.execute("CREATE TABLE orders AS SELECT 'kettle' AS item, 4711 AS price")
    run = await Agent(model="local", tools=[db.query_tool()]).run("Query the database: the price of item 'kettle'?")
    assert "4711" in run.output.replace(",", "")


async def test_an_endpoint_gets_batches_and_its_key_even_inside_an_event_loop(endpoint):
    os.environ |= {"OPENAI_API_KEY": "sk-secret-key", "STEPWELL_EMBEDDINGS": "openai:small"}
    store = VectorDB()
    ids = store.add_documents([f"word{n}" for n in range(100)])
    assert store.search("word70", 1)[0].id == ids[70]
    assert [len(request["input"]) for request in endpoint.requests] == [1, 64, 36, 1]
    assert (endpoint.paths[0], endpoint.requests[0]["model"]) == ("/v1/embeddings", "small")
    assert endpoint.headers[0]["Authorization"] == "Bearer sk-secret-key"


def test_the_family_variables_choose_the_endpoint(endpoint):
    os.environ["VDB_EMBEDDINGS_MODEL_FAMILY"] = "azure"
    with pytest.raises(UsageError, match="AZURE_VDB_EMBEDDINGS_MODEL_NAME"):
        VectorDB()
    os.environ |= {"AZURE_VDB_EMBEDDINGS_MODEL_NAME": "small", "AZURE_OPENAI_API_KEY": "key"}
    os.environ["AZURE_OPENAI_ENDPOINT"] = endpoint.url.removesuffix("/v1")
    VectorDB().add_documents("text")
    assert endpoint.paths[0].startswith("/openai/deployments/small/embeddings?api-version=")


def test_a_busy_endpoint_is_retried_but_not_for_ever(endpoint):
    endpoint.failures += [error(429, headers={"Retry-After": "0.01"}), error(503)]
    assert len(resolve_embedder("openai:small").embed(["text"])) == 1
    endpoint.failures += [error(503, "down")] * 6
    with pytest.raises(ModelError, match="down"):
        resolve_embedder("openai:small").embed(["text"])
    assert len(endpoint.failures) == 1


@pytest.mark.parametrize(
    ("answer", "cure"),
    [
        (error(401, "bad key sk-secret-key"), r"\[hidden\].*OPENAI_API_KEY"),
        (error(400, "maximum context length is 8"), "Lower chunk_size"),
        (Raw([b"<html>"]), "base URL"),
        (Raw([b'{"data": []}']), "embedding model"),
        (Raw([b'{"data": [{"embedding": [0, 0]}]}']), "non-zero"),
    ],
)
def test_a_bad_answer_names_its_cure(endpoint, answer, cure):
    os.environ["OPENAI_API_KEY"] = "sk-secret-key"
    endpoint.failures.append(answer)
    with pytest.raises(ModelError, match=cure):
        VectorDB(model="openai:small").add_documents("text")
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(("model", "cure"), [("gpt", "Choose one"), ("openai", "Name the"), ("local:x", "Choose all-")])
def test_an_unknown_model_lists_the_choices(model, cure):
    with pytest.raises(UsageError, match=cure):
        VectorDB(model=model).add_documents("text")
