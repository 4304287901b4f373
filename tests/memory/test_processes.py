"""Writers in processes of their own, killed and side by side."""

import subprocess
import sys
import time
from pathlib import Path

from stepwell.memory import Database, VectorDB
from tests.support.processes import wait_until, write

ROOT = Path(__file__).parents[2]
WRITER = f"""
    import os, signal, sys, time
    sys.path.insert(0, {str(ROOT)!r})
    import sqlalchemy
    from stepwell.memory import Document, VectorDB
    from tests.support.embedders import Words

    url, version, fatal = sys.argv[1:]
    inserts = 0

    @sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
    def die_in_mid_write(connection, cursor, statement, *_):
        global inserts
        inserts += statement.startswith("INSERT INTO stepwell_vectors_1_chunks")
        if inserts == int(fatal):
            os.kill(os.getpid(), signal.SIGKILL)

    open(version, "w").close()
    while not os.path.exists("go"):
        time.sleep(0.001)
    texts = ["\\n\\n".join([f"{{version}} of document {{n}}, with words to fill it"] * 4) for n in range(150)]
    documents = [Document(text, str(n), metadata={{"version": version}}) for n, text in enumerate(texts)]
    VectorDB(url, model=Words(), chunk_size=50, chunk_overlap=0).add_documents([*documents, version], progress=False)
"""


def start(url, version, fatal=-1):
    script = write(f"{version}.py", WRITER)
    return subprocess.Popen([sys.executable, script, url, version, str(fatal)])


def versions(store):
    """The version of each numbered document, after checking that its chunks, text and metadata all agree."""
    chunks = {}
    for hit in store.search("document", 10_000, where={"version": {"$exists": True}}):
        chunks.setdefault(hit.id, []).append((hit.text.split()[0], hit.metadata["version"]))
    for id, found in chunks.items():
        assert found == [(store.get(id).text.split()[0],) * 2] * 4
    assert sorted(chunks) == store.ids(where={"version": {"$exists": True}})
    return [found[0][0] for found in chunks.values()]


def test_a_killed_ingest_leaves_whole_documents_and_goes_on_where_it_was(vector_url, words):
    write("go", "")
    assert start(vector_url, "first").wait() == 0
    assert start(vector_url, "second", fatal=3).wait() == -9
    store = VectorDB(vector_url, model=words)
    assert sorted(versions(store)) == ["first"] * 86 + ["second"] * 64
    assert start(vector_url, "second", fatal=4).wait() == 0  # starting over would take five batches
    assert versions(store) == ["second"] * 150
    if vector_url.startswith("sqlite"):
        assert Database(vector_url).query("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


def test_processes_create_and_fill_one_store_while_another_searches(vector_url, words):
    names, store = ["left", "right", "third"], VectorDB(vector_url, model=words)
    writers = [start(vector_url, name) for name in names]
    wait_until(lambda: all(Path(name).exists() for name in names))
    write("go", "")
    while any(writer.poll() is None for writer in writers):
        for hit in store.search("document", 20):
            assert hit.text.split()[0] == hit.metadata.get("version", hit.text)
        time.sleep(0.02)
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    assert len(versions(store)) == 150
    assert store.count() == 153
