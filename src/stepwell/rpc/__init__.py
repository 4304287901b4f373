"""JSON-RPC 2.0 and its framings, free of I/O: text and bytes in, text and bytes out."""

from stepwell.rpc.framing import Framer as Framer
from stepwell.rpc.framing import HeaderFramer
from stepwell.rpc.framing import LineFramer as LineFramer
from stepwell.rpc.framing import whole_message as whole_message
from stepwell.rpc.messages import MAX_MESSAGE_BYTES as MAX_MESSAGE_BYTES
from stepwell.rpc.messages import RpcError
from stepwell.rpc.messages import dumps as dumps
from stepwell.rpc.messages import error_reply as error_reply
from stepwell.rpc.messages import loads as loads
from stepwell.rpc.messages import notification as notification
from stepwell.rpc.peer import Peer as Peer

__all__ = ["HeaderFramer", "RpcError"]  # the rest is for Stepwell's own servers
