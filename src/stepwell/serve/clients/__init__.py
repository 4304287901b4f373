"""Tools that run in a client, such as an editor, over JSON-RPC. docs/client-tools.md has the wire."""

from stepwell.rpc.methods import request_response, request_stream
from stepwell.serve.clients.client import Client, RemoteRun
from stepwell.serve.clients.endpoints import add_rpc, serve_stdio
from stepwell.serve.clients.link import Unreachable

__all__ = ["Client", "RemoteRun", "Unreachable", "add_rpc", "request_response", "request_stream", "serve_stdio"]
