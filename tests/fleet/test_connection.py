"""Settings, TLS, and what is said when they are wrong."""

import asyncio
import contextlib
import os
import ssl
from pathlib import Path

import pytest
import trustme

from stepwell.cli.main import main
from stepwell.fleet import runner_at
from stepwell.fleet.connection import Fleet, FleetError
from stepwell.journal.memory import MemoryJournal
from tests.support.temporal import free_port, shared_temporal


@pytest.fixture
async def hosted():
    """Temporal behind mutual TLS. Gives its address and all that clients sent."""
    temporal, authority, sent = shared_temporal(), trustme.CA(), bytearray()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("temporal.test").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    context.set_alpn_protocols(["h2"])
    client, writers = authority.issue_cert("worker.test"), []
    for name, pem in {
        "CA": authority.cert_pem,
        "CERT": client.cert_chain_pems[0],
        "KEY": client.private_key_pem,
    }.items():
        pem.write_to_path(name)
        os.environ[f"STEPWELL_FLEET_TLS_{name}"] = name
    os.environ["STEPWELL_FLEET_TLS_SERVER_NAME"] = "temporal.test"

    async def copy(reader, writer, kept):
        writers.append(writer)
        with contextlib.suppress(OSError):
            while data := await reader.read(65536):
                kept += data
                writer.write(data)

    async def relay(reader, writer):
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", temporal.port)
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(copy(reader, inner_writer, sent), copy(inner_reader, writer, bytearray()))

    proxy = await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
    yield f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}", sent
    proxy.close()
    for writer in writers:
        writer.transport.abort()


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
async def test_tls_a_key_a_namespace_and_a_queue(hosted, encoding):
    address, sent = hosted
    for file in map(Path, ("CA", "CERT", "KEY")):
        file.write_text(file.read_text(), encoding, newline="\n" if encoding == "ascii" else "\r\n")
    os.environ |= {"STEPWELL_FLEET_API_KEY": "a" * 40, "STEPWELL_FLEET_NAMESPACE": "other", "STEPWELL_FLEET_QUEUE": "q"}
    await runner_at(address).wake(MemoryJournal(), encoding)
    client = await Fleet.at(address).connect()
    assert (client.namespace, (await client.get_workflow_handle(f"q/{encoding}").describe()).task_queue) == (
        "other",
        "q",
    )
    assert "00011" * 40 in "".join(f"{byte:08b}" for byte in sent)  # the key, in the Huffman code of HTTP/2's headers


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"STEPWELL_FLEET_TLS_CA": "stranger"}, "TLS with Temporal at .* failed"),
        ({"STEPWELL_FLEET_TLS_SERVER_NAME": "another.test"}, r"failed \(NotValidForName"),
        ({"STEPWELL_FLEET_NAMESPACE": "absent"}, "has no namespace 'absent'"),
    ],
)
async def test_a_server_that_is_not_the_right_one(hosted, change, said):
    trustme.CA().cert_pem.write_to_path("stranger")
    os.environ |= change
    with pytest.raises(FleetError, match=said):
        await runner_at(hosted[0]).expect(MemoryJournal(), "r")


def test_a_key_turns_tls_on_and_is_not_shown():
    assert (Fleet.at("localhost").address, Fleet.at("[::1]:7").tls) == ("localhost:7233", False)
    os.environ["STEPWELL_FLEET_API_KEY"] = "secret"
    assert Fleet.at("localhost").tls
    assert "secret" not in repr(Fleet.at("localhost"))


@pytest.mark.parametrize(
    ("words", "settings", "said"),
    [
        ([], {"STEPWELL_FLEET": ""}, "STEPWELL_FLEET is not set"),
        ([], {"STEPWELL_FLEET": "http://ana:secret@localhost:1"}, "is not HOST:PORT"),
        ([], {"STEPWELL_FLEET": "localhost:99999"}, "is not HOST:PORT"),
        ([], {"STEPWELL_FLEET_TLS": "maybe"}, "Set it to 1 or 0"),
        ([], {"STEPWELL_FLEET_TLS_CERT": "cert"}, "go together"),
        ([], {"STEPWELL_FLEET_TLS_CA": "secret"}, "Cannot read STEPWELL_FLEET_TLS_CA"),
        ([], {"STEPWELL_FLEET_TLS_CA": __file__.replace("test_connection", "shop")}, "not in PEM format"),
        ([], {"STEPWELL_FLEET_API_KEY": "secret\nkey"}, "Copy it again"),
        ([], {"STEPWELL_FLEET_CONCURRENCY": "many"}, "whole number"),
        ([], {"STEPWELL_FLEET_RATE": "0"}, "above zero"),
        (["--concurrency", "0"], {}, "no run would be driven"),
        (["--heartbeat-timeout", "0.1"], {}, "under a second"),
        (["--code", "absent"], {}, "no folder 'absent'"),
        ([], {}, "Cannot reach Temporal at 127.0.0.1:"),
    ],
)
def test_a_worker_that_cannot_start_says_why_in_one_line(capsys, words, settings, said):
    os.environ |= {"STEPWELL_FLEET": f"127.0.0.1:{free_port()}"} | settings
    assert main(["worker", *words]) == (1 if "reach" in said else 2)
    [line] = capsys.readouterr().err.splitlines()
    assert said in line
    assert "secret" not in line
    assert len(line) < 250
