"""A small MCP server. It needs the extra `mcp`."""

from fastmcp import FastMCP

server = FastMCP("stock")


@server.tool(annotations={"readOnlyHint": True})
def units_in_stock(product: str) -> int:
    """Count the units of a product that are in stock."""
    return {"kettle": 42, "lamp": 0}.get(product.lower().removesuffix("s"), 0)


if __name__ == "__main__":
    server.run(show_banner=False)
