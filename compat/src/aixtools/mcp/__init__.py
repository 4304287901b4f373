"""MCP clients and servers."""

from aixtools.mcp.servers import MCPServerStdio, MCPServerStreamableHTTP

__all__ = ["MCPServerStdio", "MCPServerStreamableHTTP"]
