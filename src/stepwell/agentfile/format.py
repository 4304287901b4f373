"""Every key of an agentfile. The types are as forgiving as the files that people write."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from stepwell.agentfile.providers import PROVIDERS

BUILT_INS = ("bash", "filesystem", "ask_user", "sub_agent", "memory")
ALIASES = {"shell": "bash"}
_BY_MCP = "Use an MCP server: list it in mcp.json, and write mcp://NAME."
MISSING_BUILT_INS = {
    "web_search": _BY_MCP,
    "web_browse": _BY_MCP,
    "notify": _BY_MCP,
    "code_interpreter": "Use bash in an image, or an MCP server.",
    "scheduler": "Use cron or a systemd timer with stepwell run, or an MCP server.",
}
MISSING_SCHEMES = {
    "hub": _BY_MCP,
    "composio": "Use Composio's MCP server: list its URL in mcp.json, and write mcp://NAME.",
    "openapi": "Put an MCP server in front of the API and write mcp://NAME, or call the API from a @Tool function.",
}


@dataclass(frozen=True)
class Unused:
    """Marks a key that Stepwell accepts and does not act on."""

    instead: str
    harmless: tuple[object, ...] = ()
    """Values that ask for what Stepwell does anyway."""


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):  # a sentence with a colon in it, unquoted
        return "\n".join(f"{key}: {_as_text(item)}".strip() for key, item in value.items())
    if isinstance(value, list):
        return "\n".join(f"- {_as_text(item)}" for item in value)
    return "" if value is None else str(value)


def _as_name(value: Any) -> Any:
    return value if isinstance(value, dict | list) else str(value).strip()


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value in ("", {}, False) else [value]


def _as_map(value: Any) -> Any:
    return {} if value in ("", [], False) else value


def _as_cores(value: Any) -> Any:
    is_thousandths = isinstance(value, str) and value.endswith("m") and value[:-1].isdecimal()
    return float(value[:-1]) / 1000 if is_thousandths else value


def _as_approval(value: Any) -> Any:
    return {"enabled": False} if value is False else value


def _as_whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and abs(value) < 1e15 else value


def _as_source(value: Any) -> Any:
    return {"source": value} if isinstance(value, str) else value


def _as_volume(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _as_price(value: Any) -> Any:
    return value.strip().removeprefix("$") if isinstance(value, str) else value


def _or_variable(kind: str, **limits: float) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [{"type": kind, **limits}, {"type": "string"}]})


def _suggesting(*names: str) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [{"enum": list(names)}, {"type": "string", "pattern": r"\$\{|://|\.py$"}]})


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str, BeforeValidator(_as_name)]
Names = Annotated[list[Name], BeforeValidator(_as_list)]
Count = Annotated[int, Field(gt=0), BeforeValidator(_as_whole), _or_variable("integer", minimum=1)]
Amount = Annotated[float, Field(gt=0), BeforeValidator(_as_price), _or_variable("number", exclusiveMinimum=0)]
Dollars = Annotated[float, Field(ge=0), BeforeValidator(_as_price), _or_variable("number", minimum=0)]
Source = Annotated[Name, Field(min_length=1), _suggesting(*BUILT_INS, *ALIASES, *MISSING_BUILT_INS)]


class Block(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _from_nothing(cls, value: Any) -> Any:
        return _as_map(value)


class Metadata(Block):
    name: Text = ""
    """For people. The key under `agents` identifies the agent."""
    description: Text = ""
    """What other agents are told about this one."""
    role: Text = ""
    goal: Text = ""
    instructions: Text = ""
    constraints: Annotated[list[Text], BeforeValidator(_as_list)] = []


class Prices(Block):
    """Dollars per million tokens."""

    input: Dollars
    output: Dollars


class Resources(Block):
    cpu: Annotated[Amount | None, BeforeValidator(_as_cores)] = None
    memory: Name | None = None
    """Such as 512Mi or 4Gi."""
    base_image: Name | None = None
    """Debian or Ubuntu with Python 3.11 or later."""
    storage: Annotated[Any, Unused("Size the volume in your container engine.")] = None
    warm_pool: Annotated[Any, Unused("Keep the agent up with stepwell serve.")] = None


class Runtime(Block):
    provider: Annotated[Name, _suggesting(*PROVIDERS)] = ""
    model: Name = ""
    temperature: Annotated[float, Field(ge=0, le=2), _or_variable("number", minimum=0, maximum=2)] | None = None
    max_tokens: Count | None = None
    """Output tokens per model call."""
    max_turns: Count = 20
    """The most model replies in a run."""
    tool_timeout: Amount = 30
    """Seconds per tool call."""
    history_window_tokens: Count | None = None
    """Older messages are compressed to stay within it."""
    price: Prices | None = None
    """For a budget, if the model's price is not known."""
    resources: Resources = Field(default_factory=Resources)


class Dependencies(Block):
    pip: Names = []
    apt: Names = []
    npm: Names = []
    install: Text = ""
    """A shell command, run as root when the image is built."""


class ToolEntry(Block):
    source: Source
    """./file.py, mcp://NAME or a built-in."""
    name: Name = ""
    actions: Names = []
    """The only tools of this source that the agent gets."""
    approval: bool | None = None
    """Whether its calls wait for a person. False is how bash runs unasked."""
    env: Names = []
    """For bash: more variables that commands may see."""
    dependencies: Dependencies = Field(default_factory=Dependencies)
    auth: Annotated[Any, Unused('Give the MCP server its "headers" or "env" in mcp.json.')] = None
    base_url: Annotated[Any, Unused('Give the MCP server its "url" in mcp.json.')] = None

    @property
    def kind(self) -> str:
        """`file`, `builtin`, or the source's scheme."""
        scheme, separator, _ = self.source.partition("://")
        if separator:
            return scheme.lower()
        return "file" if self.source.lower().endswith(".py") or "/" in self.source else "builtin"

    @property
    def target(self) -> str:
        target = self.source.partition("://")[2] if "://" in self.source else self.source
        return ALIASES.get(target, target) if self.kind == "builtin" else target


class Skill(Block):
    source: Annotated[Name, Field(min_length=1)]
    """A Markdown file, or a folder with a SKILL.md."""


class Approval(Block):
    enabled: bool = True
    actions: Names = []
    """The names of the tools that wait for a person."""
    notify_url: Annotated[Any, Unused("Calls still wait. To be told, use: stepwell serve --pause-webhook URL")] = None


class Governance(Block):
    max_budget_per_run: Amount | None = None
    """Dollars, those of child runs included."""
    budget_warning_usd: Dollars = 0
    rate_limit: Annotated[Name, WithJsonSchema({"type": ["string", "integer", "boolean"]})] = ""
    """For model calls, such as 10_requests_per_minute."""
    human_approval: Annotated[Approval, BeforeValidator(_as_approval)] = Field(default_factory=Approval)


_CHECK = "To check answers, use Agent(check=...) in Python."


class Execution(Block):
    mode: Annotated[Any, Unused("Ask for a plan in the instructions, or write a @Workflow.", ("direct",))] = None
    max_steps: Annotated[Any, Unused("It bounds a plan. Bound the run with runtime.max_turns.")] = None
    verify_steps: Annotated[Any, Unused(_CHECK)] = None
    verifier: Annotated[Any, Unused(_CHECK)] = None
    on_step_failure: Annotated[Any, Unused("The model is told of each error, and goes on.", ("continue",))] = None
    durability: Annotated[Any, Unused("Every run is journaled.", (True,))] = True
    thinking: Annotated[Any, Unused("Choose a reasoning model.", ({"enabled": False},))] = None


class Trigger(Block):
    type: Literal["webhook", "schedule", "channel"]
    endpoint: Name = ""
    """A webhook's path."""
    target_agent: Name = ""
    port: Annotated[Any, Unused("Choose the port with: stepwell serve --port N")] = None
    cron: Any = None
    message: Any = None
    channels: Any = None
    bot: Any = None
    allowed_ids: Any = None
    session_mode: Any = None
    verbose: Any = None
    reject_message: Any = None


class Volume(Block):
    name: Name = ""
    provider: Literal["local", "s3"] = "local"
    host_path: Name = ""
    container_path: Name = "/workspace"
    read_only: bool = False
    bucket: Any = None
    prefix: Any = None
    sync: Any = None


Triggers = Annotated[list[Trigger], BeforeValidator(_as_list)]
_Tool = Annotated[ToolEntry, BeforeValidator(_as_source, json_schema_input_type=Source | ToolEntry)]
_Skill = Annotated[Skill, BeforeValidator(_as_source, json_schema_input_type=str | Skill)]
_Volume = Annotated[Volume, BeforeValidator(_as_volume, json_schema_input_type=str | Volume)]
_Persistence = Annotated[Any, Unused("Runs go to the journal. For Postgres, set STEPWELL_JOURNAL to its URL.")]


class Definition(Block):
    metadata: Metadata = Field(default_factory=Metadata)
    runtime: Runtime = Field(default_factory=Runtime)
    tools: Annotated[list[_Tool], BeforeValidator(_as_list, json_schema_input_type=list[_Tool] | Literal["all"])] = []
    builtin: bool = False
    """Adds every built-in, as `tools: all` does."""
    workspace: Name = ""
    """The folder of bash and filesystem. By default the agentfile's."""
    skills: Annotated[list[_Skill], BeforeValidator(_as_list)] = []
    output_type: dict[str, Any] | None = None
    """A JSON Schema that the answer must match."""
    collaborators: Names = []
    transfer_timeout: Amount = 300
    """Seconds that a collaborator or a sub-agent may take."""
    governance: Governance | None = None
    """Replaces the top-level block whole."""
    triggers: Triggers = []
    packages: Names = []
    """For the image: apt names, or pip:NAME and npm:NAME."""
    volumes: Annotated[list[_Volume], BeforeValidator(_as_list)] = []
    serve: bool = False
    """The image serves HTTP when it is started with no command."""
    execution: Execution | None = None
    routing: Annotated[Any, Unused("The agent's own model chooses a collaborator.", ({"mode": "agent"},))] = None
    persistence: _Persistence = None


class Root(Block):
    """A Stepwell agentfile."""

    model_config = ConfigDict(title="agentfile")

    agents: dict[str, Definition] = {}
    """The first is the one that runs."""
    schema_version: Annotated[Name, WithJsonSchema({"type": ["string", "number"]})] = ""
    version: Annotated[Name, WithJsonSchema({"type": ["string", "number"]})] = ""
    mcp_servers: Name = ""
    """The mcpServers file that mcp://NAME refers to. By default mcp.json."""
    governance: Governance = Field(default_factory=Governance)
    triggers: Triggers = []
    volumes: Annotated[dict[str, Volume], BeforeValidator(_as_map)] = {}
    environments: dict[str, dict[str, Any] | None] = {}
    """Parts of an agentfile, merged in by --environment NAME."""
    execution: Execution | None = None
    mcp_gateway: Annotated[Any, Unused("List each server, or the gateway's own MCP URL, in mcp.json.")] = None
    persistence: _Persistence = None


def is_read(key: tuple[str | int, ...]) -> bool:
    """Whether Stepwell acts on the value at this place."""
    block: type[Block] | None = Root
    for index, part in enumerate(key):
        if isinstance(part, int) or (index == 1 and key[0] in ("agents", "volumes")):
            continue
        if block is Metadata:  # its text may have been read as a map
            return part in block.model_fields
        field = block.model_fields.get(part) if block else None
        if field is None or any(isinstance(each, Unused) for each in field.metadata):
            return False
        block = _block_in(field.annotation)
    return True


def _block_in(annotation: Any) -> type[Block] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_block_in, arguments)), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, Block) else None


def json_schema() -> dict[str, Any]:
    """For editors. It is stricter than the loader, so that a misspelt key is underlined."""
    schema = Root.model_json_schema()
    for block in (schema, *schema["$defs"].values()):
        block |= {"additionalProperties": False, "patternProperties": {"^x-": {}}}
        for part in block["properties"].values():
            part.pop("title", None)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "required": ["agents"]}
