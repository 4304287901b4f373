import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from stepwell import Agent
from stepwell.errors import ModelError, UsageError
from stepwell.memory import Database, DatabaseError, Document, Progress, VectorDB, progress, store_postgres
from stepwell.testing import Scripted, call
from tests.support.embedders import Words
from tests.support.postgres import need_pgvector


def found(store, query, k=5, **options):
    return [hit.id for hit in store.search(query, k, **options)]


def test_an_empty_store_answers_and_makes_no_file(store):
    assert (store.search("x"), store.get("x"), store.ids(), store.count(), store.delete("x")) == ([], None, [], 0, 0)
    assert store.add_documents([]) == os.listdir() == []


def test_a_store_of_blank_documents_finds_nothing(store):
    store.add_documents(["", " \n"])
    assert (store.count(), store.search("x")) == (2, [])


def test_documents_persist_and_a_hit_says_where_it_is_from(store, vector_url):
    text = "Filler words go here. " * 100 + "\n\n# Kettles\nDescale the kettle monthly."
    store.add_documents([Document(text, "manual", "manual.md", {"year": 2024}), "Feed the cat"])
    reopened = VectorDB(vector_url, model=Words())
    hit = reopened.search("descale kettle monthly", 1)[0]
    assert (hit.id, hit.source, hit.metadata) == ("manual", "manual.md", {"year": 2024})
    assert text[hit.start :] == hit.text == "# Kettles\nDescale the kettle monthly."
    assert reopened.search("Feed the cat")[0].score == pytest.approx(1)
    assert reopened.get("manual") == Document(text, "manual", "manual.md", {"year": 2024})


def test_every_usual_form_of_document_is_taken(store):
    langchain = SimpleNamespace(page_content="four", metadata={"source": "4.md"}, id=None)
    given = ["one", {"text": "two", "id": 0}, {"content": "three\0\ud800", "metadata": {"a": 2}}, langchain, ""]
    ids = store.add_documents(iter(given), metadata={"a": 1}) + store.add_documents("a single text")
    assert [store.get(id).text for id in ids] == ["one", "two", "three\ufffd\ufffd", "four", "", "a single text"]
    assert (ids[1], store.ids(source="4.md"), store.ids(where={"a": 2})) == ("0", [ids[3]], [ids[2]])


@pytest.mark.parametrize(
    ("bad", "cure"),
    [
        (7, "not a document"),
        ({"text": None}, "must be strings"),
        ({"text": "x", "title": "y"}, "Move 'title'"),
        ({"text": "x", "metadata": {"a": {1}}}, "convert the set"),
        ({"text": "x", "metadata": {"$a": 1}}, "Rename"),
        ({"text": "x", "id": "a\0"}, "cannot be an id"),
        ({"text": "other", "id": "first"}, "Two different"),
    ],
)
def test_one_bad_document_stores_none(bad, cure, words):
    store = VectorDB(model=words)
    with pytest.raises(UsageError, match=cure):
        store.add_documents([Document("fine", "first"), bad])
    assert store.count() == 0


def test_an_update_leaves_no_old_chunk_and_is_seen_by_another_reader(store, vector_url):
    reader = VectorDB(vector_url, model=Words())
    store.add_documents(Document("old words. " * 300, "a", "a.md", {"v": 1}))
    assert len(reader.search("old", 50)) > 3
    store.update("a", "new words")
    assert [(hit.text, hit.source, hit.metadata) for hit in reader.search("old", 50)] == [
        ("new words", "a.md", {"v": 1})
    ]
    store.delete("a")
    assert reader.search("old") == []
    for n in range(12):
        store.add_documents(Document(f"word{n}", str(n % 5)))
        assert found(reader, f"word{n}", 1) == [str(n % 5)]
    assert len(reader.search("word", 50)) == 5
    with pytest.raises(UsageError, match="no document 'b'"):
        store.update("b", "x")


def test_unchanged_text_is_not_embedded_again(store, words):
    documents = ["plain text", Document("labelled", "a", metadata={"v": 1})]
    ids = store.add_documents(documents)
    words.seen.clear()
    assert store.add_documents(documents) == ids
    store.update("a", metadata={"v": True})
    assert words.seen == []
    assert (store.count(), store.ids(where={"v": 1}), store.ids(where={"v": True})) == (2, [], ["a"])


def test_delete_needs_a_condition_and_meets_all_of_them(store):
    store.add_documents(Document(f"note {n}", str(n), f"{n % 2}.md", {"n": n}) for n in range(6))
    for nothing in ({}, {"where": {}}):
        with pytest.raises(UsageError, match="Say what"):
            store.delete(**nothing)
    assert store.delete([]) == 0
    assert store.delete(["0", "1", "1", "absent"], source="1.md") == 1
    assert store.delete(where={"n": {"$gte": 4}}) == 2
    assert sorted(found(store, "note")) == store.ids() == ["0", "2", "3"]


def test_collections_are_apart_and_each_has_its_model(store, vector_url):
    other = VectorDB(vector_url, collection="it's; other", model=Words("test:other", dimensions=8))
    store.add_documents(Document("one", "a"))
    other.add_documents(Document("two", "a"))
    assert [db.search("x")[0].text for db in (store, other)] == ["one", "two"]


def test_another_model_is_refused_by_name_and_by_what_it_does(store, vector_url):
    early = VectorDB(vector_url, model=Words("test:other"))
    store.add_documents("text")
    for attempt in (lambda: VectorDB(vector_url, model=Words("test:other")), lambda: early.add_documents("more")):
        with pytest.raises(UsageError, match=r"embedded with test:words.*test:other.*Pass model='test:words'"):
            attempt()
    for impostor in (Words(seed=1), Words(dimensions=8)):
        for use in (VectorDB.search, VectorDB.add_documents):
            with pytest.raises(UsageError, match="different model"):
                use(VectorDB(vector_url, model=impostor), "more")
    assert store.count() == 1


def test_a_newer_format_is_refused_untouched(store, vector_url):
    store.add_documents("text")
    with Database(vector_url) as db:
        db.execute("UPDATE stepwell_vectors_format SET version = 2")
    store.close()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for attempt in (lambda: store.add_documents("more"), lambda: VectorDB(vector_url, model=Words())):
        with pytest.raises(DatabaseError, match=r"format 2.*Upgrade"):
            attempt()
    store.close()
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert len(Database(vector_url).query("SELECT id FROM stepwell_vectors_1_documents")) == 1


def test_someone_elses_file_is_refused_untouched(words):
    sqlite3.connect("app.db").execute("CREATE TABLE t (a)").connection.close()
    Path("notes.txt").write_text("words " * 100)
    Path("newline").write_text("\n")
    for path in list(Path().iterdir()):
        before = path.read_bytes()
        with pytest.raises((UsageError, DatabaseError), match="left untouched"):
            VectorDB(path, model=words)
        assert path.read_bytes() == before
    with pytest.raises(UsageError, match="is a folder"):
        VectorDB(".", model=words)


def test_a_file_deleted_while_open_is_made_again(words):
    store = VectorDB(model=words)
    assert store.add_documents("old") == found(store, "old")
    shutil.rmtree(".stepwell")
    assert store.add_documents("new") == found(store, "old") == VectorDB(model=words).ids()


def test_the_default_file_is_private_and_ignored_by_git(words):
    VectorDB(model=words).add_documents("text")
    assert Path(".stepwell/vectors.db").stat().st_mode & 0o777 == 0o600
    assert Path(".stepwell/.gitignore").exists()


def test_a_role_that_cannot_install_pgvector_is_told_what_to_do(postgres, postgres_url, words):
    need_pgvector()
    store = VectorDB(postgres.new_owner(postgres_url), model=words)
    with pytest.raises(DatabaseError, match="have a superuser run CREATE EXTENSION vector"):
        store.add_documents("text")
    Database(postgres_url).execute("CREATE EXTENSION vector")
    assert store.add_documents("text") == found(store, "text")


def test_a_filter_far_from_the_query_still_gets_k_hits_past_the_index(postgres_url, words, monkeypatch):
    need_pgvector()
    monkeypatch.setattr(store_postgres, "EXACT_UP_TO", 10)
    monkeypatch.setattr(store_postgres, "FILTERED_EXACT_UP_TO", 10)
    options = "-c hnsw.max_scan_tuples=1 -c enable_sort=off".replace(" ", "%20")
    store = VectorDB(f"{postgres_url}?options={options}", model=words)
    reports = []
    store.add_documents([f"apple pear {n}" for n in range(1500)], progress=reports.append)
    assert reports[-1] == Progress(1500, 1500, 1500, building_index=True)
    far = store.add_documents([f"iron zinc lead {n}" for n in range(20)], metadata={"metal": True})
    assert Database(postgres_url).query("SELECT 1 FROM pg_indexes WHERE indexdef LIKE '%hnsw%'")
    assert sorted(found(store, "apple pear", 20, where={"metal": True})) == sorted(far)
    assert len(found(store, "apple pear", 1200)) == 1200
    assert found(store, "apple pear 7", 1) == found(store, "apple pear 7", 1, exact=True)


def test_a_failing_model_keeps_the_old_text_and_the_finished_batches(store, words):
    store.add_documents(Document("old", "last"))
    documents, embed = [*(f"note {n}" for n in range(130)), Document("new", "last")], words.embed
    words.embed = lambda texts: [[float("nan")]] * len(texts) if "new" in texts else embed(texts)
    with pytest.raises(ModelError, match="finite"):
        store.add_documents(documents)
    assert (store.count(), store.get("last").text) == (129, "old")


def test_threads_add_and_search_at_once(store):
    def work(n):
        store.add_documents(Document(f"word{n}", str(n)))
        return found(store, f"word{n}", 1)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(30))) == [[str(n)] for n in range(30)]


def test_progress_is_shown_only_for_a_long_ingest(words, capsys, monkeypatch):
    store, reports = VectorDB(":memory:", model=words), []
    monkeypatch.setattr(progress, "QUIET_SECONDS", 600)
    store.add_documents("quick")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    store.add_documents("silenced", progress=False)
    store.add_documents("one long text. " * 20_000, progress=reports.append)
    assert capsys.readouterr() == ("", "")
    assert reports[0] == Progress(0, 1, 128)
    assert reports[-1].documents == 1
    store.add_documents(f"note {n}" for n in range(300))
    assert capsys.readouterr().err.splitlines()[-1].startswith("Indexed 300 of 300 documents, 300 chunks embedded")


async def test_an_agent_searches_only_what_its_tool_may_see(store):
    store.add_documents([Document(f"refund rule {n}", source=f"{n}.md", metadata={"team": n % 2}) for n in range(6)])
    where = {"team": 0}
    tool = store.search_tool(k=2, where=where)
    where["team"] = 1
    model = Scripted(call(tool.name, query="refund rule 4"), "OK")
    await Agent(model=model, tools=[tool]).run("What are the rules?")
    assert "refund rule 4" in str(model.requests[1].messages[-1])
    first, second = tool("refund rule 4"), tool("refund rule 4", offset=2)
    assert first.startswith('[1] 4.md {"team": 0} (similarity 1.00)\nrefund rule 4')
    assert first.endswith("offset=2.]")
    assert [n for n in range(6) if f"{n}.md" in first + second] == [0, 2, 4]
    assert "offset" not in second
