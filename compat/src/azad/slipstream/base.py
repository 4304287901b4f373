"""The decorators that offer an agent's methods to its clients."""

from stepwell.rpc.methods import request_response, request_stream

__all__ = ["request_response", "request_stream"]
