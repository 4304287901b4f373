from tests.support.agentfiles import own_imports  # noqa: F401
