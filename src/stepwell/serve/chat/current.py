import sys
from typing import Any


def current_chat() -> Any:
    """Chainlit's context inside one of its handlers, else None. Importing Chainlit to ask would write files."""
    context = sys.modules.get("chainlit.context")
    return context and context.context_var.get(None)
