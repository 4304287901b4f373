"""Every setting, by topic: its default and its meaning. docs/settings.md is written from this."""

from collections.abc import Iterable

KNOWN: dict[str, dict[str, tuple[str, str]]] = {
    "Models": {
        "STEPWELL_MODEL": ("", "`provider:name`, several with commas as a fallback chain, or `local`"),
        "MODEL_FAMILY": ("", "without `STEPWELL_MODEL`: the provider, whose `FAMILY_MODEL_NAME` names the model"),
        "MODEL_TIMEOUT": ("300", "seconds of silence from a model before the request is tried again"),
        "STEPWELL_MODEL_RETRIES": ("4", "how often a failed request is tried again"),
        "STEPWELL_CONTEXT_WINDOW": ("found out", "the model's window, in tokens"),
        "OPENAI_API_KEY": ("", "the key for `openai:` models"),
        "OPENAI_BASE_URL": ("OpenAI's", "any server that speaks chat completions"),
        "AZURE_OPENAI_ENDPOINT": ("", "the resource's URL, for `azure:` models"),
        "AZURE_OPENAI_API_KEY": ("", "its key"),
        "AZURE_OPENAI_API_VERSION": ("2024-10-21", "its API version"),
        "OLLAMA_URL": ("`OLLAMA_LOCAL_URL`, else port 11434 here", "the server for `ollama:` models"),
        "OLLAMA_API_KEY": ("", "its key, if it wants one"),
        "OPENROUTER_API_KEY": ("", "the key for `openrouter:` models"),
        "OPENROUTER_API_URL": ("OpenRouter's", "another address for it"),
        "AI_GATEWAY_URL": ("", "the server for `ai-gateway:` models"),
        "AI_GATEWAY_KEY": ("", "its key"),
        "ANTHROPIC_API_KEY": ("", "the key for `anthropic:` models; [Providers](providers.md) has the others' keys"),
        "ANTHROPIC_BASE_URL": ("Anthropic's", "another address for `anthropic:` models"),
        "STEPWELL_LOCAL_THREADS": ("half the cores, up to 8", "threads of the embedded model"),
        "STEPWELL_CACHE": ("`stepwell` in `XDG_CACHE_HOME` or `~/.cache`", "where downloaded models are kept"),
        "HTTPS_PROXY": ("", "a proxy for models; `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` work too"),
        "SSL_CERT_FILE": (
            "the system's",
            "the CAs to trust; so do `REQUESTS_CA_BUNDLE`, `CURL_CA_BUNDLE` and `SSL_CERT_DIR`",
        ),
        "NO_COLOR": ("", "any value turns off colour in the terminal"),
    },
    "The journal": {
        "STEPWELL_JOURNAL": ("`.stepwell/journal.db`", "a SQLite path or a Postgres URL"),
        "POSTGRES_URL": ("", "without `STEPWELL_JOURNAL`: the journal, if it is spelled `postgresql+asyncpg://`"),
        "STEPWELL_JOURNAL_PATIENCE": ("60", "seconds for which an outage of Postgres is waited out"),
        "STEPWELL_DEBUG": ("0", "1 also journals each raw request and reply"),
        "OTEL_EXPORTER_OTLP_ENDPOINT": ("", "where traces go; so does `OTEL_EXPORTER_OTLP_TRACES_ENDPOINT`"),
        "OTEL_SERVICE_NAME": ("stepwell", "the service's name in traces"),
    },
    "Serving": {
        "STEPWELL_TOKEN": ("", "a bearer token; any address but loopback needs one"),
        "STEPWELL_TOKENS": ("", "tokens with their users, as `ann:TOKEN,bob:TOKEN`"),
        "STEPWELL_WEBHOOK_SECRET": ("", "signs the posts of `--pause-webhook`"),
        "STEPWELL_PUSH_KEY": ("", "encrypts callers' A2A webhook credentials, so that they survive a restart"),
        "CHAINLIT_APP_ROOT": ("a temporary folder", "the chat page's own files, for a logo or a theme"),
    },
    "The fleet": {
        "STEPWELL_FLEET": ("", "Temporal's `host:port`; once it is set, workers drive the runs"),
        "STEPWELL_FLEET_NAMESPACE": ("default", "Temporal's namespace"),
        "STEPWELL_FLEET_QUEUE": ("stepwell", "its task queue"),
        "STEPWELL_FLEET_CONCURRENCY": ("as `worker --concurrency`", "runs that one worker drives at once"),
        "STEPWELL_FLEET_RATE": ("no limit", "the fleet-wide rate limit, as `worker --rate`"),
        "STEPWELL_FLEET_API_KEY": ("", "the key of a hosted Temporal"),
        "STEPWELL_FLEET_TLS": ("on with a key or a certificate", "1 or 0"),
        "STEPWELL_FLEET_TLS_CA": ("the system's", "a PEM file of the CAs to trust"),
        "STEPWELL_FLEET_TLS_CERT": ("", "a PEM file of the client's certificate"),
        "STEPWELL_FLEET_TLS_KEY": ("", "a PEM file of its key"),
        "STEPWELL_FLEET_TLS_SERVER_NAME": ("the host", "the name in the server's certificate"),
    },
    "Agentfiles": {
        "AGENTFILE_PROVIDER": ("the file's", "replaces `runtime.provider` in every agent"),
        "AGENTFILE_MODEL": ("the file's", "replaces `runtime.model`"),
        **{
            f"AGENTFILE_{key.upper()}": ("the file's", f"replaces `runtime.{key}`")
            for key in ("temperature", "max_tokens", "max_turns", "tool_timeout", "history_window_tokens")
        },
        "AGENTFILE_SYSTEM_PROMPT": ("the file's", "replaces the instructions of the agent that is run"),
        "AGENTFILE_THREAD_ID": ("", "the conversation that `run` and `chat` continue"),
        "AGENTFILE_MEMORY_DIR": ("`.stepwell` beside the file", "where the `memory` built-in keeps its notes"),
        "STEPWELL_MCP_SERVERS": ("beside the file", "the `mcpServers` file that resolves `mcp://NAME`"),
        "STEPWELL_ENGINE": ("whichever works", "docker, podman or buildah, for images"),
        "NPM_CONFIG_REGISTRY": ("npm's own", "where a build gets npm packages"),
    },
    "Reading files": {
        "MAX_TOKENS_PER_FILE": ("5000", "a view's tokens; [Files](files.md#limits) has more on these limits"),
        "MAX_TOTAL_OUTPUT": ("50000", "a view's characters"),
        "MAX_LINES": ("200", "lines of text, and matches"),
        "MAX_LINE_LENGTH": ("1000", "characters of a line"),
        "DEFAULT_ROWS_HEAD": ("20", "rows from the start of a table"),
        "DEFAULT_ROWS_MIDDLE": ("10", "rows from its middle"),
        "DEFAULT_ROWS_TAIL": ("10", "rows from its end"),
        "MAX_COLUMNS": ("50", "columns of a table"),
        "MAX_CELL_LENGTH": ("500", "characters of a cell"),
        "MAX_SHEETS": ("all", "sheets whose rows are shown"),
        "MAX_ARRAY_ITEMS": ("50 in a large file", "items of an array"),
        "MAX_OBJECT_KEYS": ("50 in a large file", "keys of an object"),
        "MAX_STRING_VALUE_LENGTH": ("500 in a large file", "characters of a string"),
        "MAX_NESTING_DEPTH": ("what fits", "levels shown"),
        "MAX_IMAGE_ATTACHMENT_SIZE": ("2097152", "bytes, above which an image is shrunk"),
        "MAX_AUDIO_SIZE": ("10485760", "bytes, above which audio is not attached"),
        "MAX_DECOMPRESSED_SIZE": ("100 times the file", "bytes that a compressed file may unpack to"),
    },
    "Memory": {
        "STEPWELL_VECTORS": ("`.stepwell/vectors.db`", "a vector store's path or Postgres URL"),
        "STEPWELL_EMBEDDINGS": ("`local`", "the embedding model, as `provider:name`"),
        "VDB_EMBEDDINGS_MODEL_FAMILY": ("", "without that: the provider, with `FAMILY_VDB_EMBEDDINGS_MODEL_NAME`"),
    },
    "Grading": {
        "EVAL_IO": ("rpc", "`rpc` or `file`"),
        "EVAL_RPC_TRANSPORT": ("stdio", "`stdio`, `ipc`, `tcp`, `http` or `ws`"),
        "EVAL_RPC_IPC_ENDPOINT": ("`/tmp/eval.sock`", "where `ipc` listens"),
        "EVAL_RPC_TCP_ADDRESS": ("`127.0.0.1:7321`", "where `tcp` listens"),
        "EVAL_RPC_HTTP_URL": ("`http://127.0.0.1:7321`", "where `http` listens"),
        "EVAL_RPC_WS_URL": ("`ws://127.0.0.1:7321`", "where `ws` listens"),
        "EVAL_FILE_NAME_REQUEST": ("", "with `file`: the request"),
        "EVAL_FILE_NAME_RESPONSE": ("", "with `file`: where the response goes"),
        "EVAL_PROGRESS_URL": ("", "where `report_progress` posts"),
        "STEPWELL_GRADING_TOKEN": ("", "a bearer token, which `http` and `ws` need on any address but loopback"),
        "STEPWELL_GRADING_MAX_BYTES": ("64 MiB", "the largest message"),
        "IMAGE_UPLOAD_BACKEND": ("`gcs` if its bucket is set, else `s3`", "where `upload_image` puts pictures"),
        "S3_BUCKET_URI": ("", "the bucket's URL"),
        "AWS_REGION": (
            "eu-west-2 for uploads",
            "with `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY`, `AWS_SESSION_TOKEN`",
        ),
        "GCS_BUCKET": ("", "the bucket's name"),
        "GCS_PUBLIC_BASE_URL": ("Google's", "how the URL of an uploaded picture begins"),
    },
}


def misspelled(names: Iterable[str]) -> dict[str, str]:
    """Each name that is nearly one of Stepwell's own settings, and that setting."""
    ours = [name for topic in KNOWN.values() for name in topic if name.startswith("STEPWELL_")]
    unknown = [name for name in names if name.startswith("STEPWELL_") and name not in ours]
    if not unknown:
        return {}
    from difflib import get_close_matches

    return {name: close[0] for name in unknown if (close := get_close_matches(name, ours, 1, 0.9))}
