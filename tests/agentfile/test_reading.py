import contextlib
import json
import os
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stepwell.agentfile import load_agent
from stepwell.agentfile.examining import validate
from stepwell.agentfile.format import json_schema
from stepwell.agentfile.problems import AgentfileError
from stepwell.agentfile.scaffold import SCHEMA
from stepwell.errors import UsageError
from tests.support.agentfiles import SHOP, agentfile, loaded, problems_in
from tests.support.processes import write

EVERY_KEY = """
schema_version: "1.1"
persistence: {provider: postgres, url: "${DATABASE_URL}"}
mcp_gateway: {url: "${GATEWAY}", token: "${GATEWAY_TOKEN}", workspace_id: w}
volumes:
  data: {host_path: ./data, container_path: /in, read_only: true}
  out: {provider: s3, bucket: "${BUCKET}", prefix: a/, sync: upload-only}
execution: {mode: planned, max_steps: 5, verify_steps: true, verifier: {model: m}, thinking: true, durability: false}
governance:
  max_budget_per_run: 2
  budget_warning_usd: 1
  rate_limit: 20_requests_per_minute
  human_approval: {enabled: true, actions: [GITHUB_CREATE_ISSUE], notify_url: "${HOOK}"}
triggers:
  - {type: schedule, cron: "0 9 * * *", message: Report, target_agent: second}
  - {type: channel, channels: [telegram], bot: b, allowed_ids: ["1"], session_mode: per_chat, port: 9100}
agents:
  first:
    metadata: {name: First, description: d, role: r, goal: g, instructions: i, constraints: [c]}
    runtime:
      provider: anthropic
      model: claude-sonnet-4-6
      temperature: 0.5
      max_tokens: 100
      max_turns: 5
      tool_timeout: 9
      history_window_tokens: 5000
      resources: {cpu: 2, memory: 4Gi, storage: 1Gi, base_image: "python:3.12-slim", warm_pool: true}
    tools:
      - shell
      - web_search
      - hub://gh@1.0.0
      - {name: github, source: "composio://GITHUB", actions: [GITHUB_CREATE_ISSUE]}
      - {name: pets, source: "openapi://https://example.com/spec", base_url: u, auth: {type: bearer, token: "${T}"}}
      - {name: files, source: "builtin://filesystem", dependencies: {pip: [six], apt: [jq], install: "true"}}
    skills: ["hub://review@1", {source: "hub://triage"}]
    collaborators: [second]
    transfer_timeout: 60
    routing: {mode: auto, model: m}
    packages: [jq, "pip:six", "npm:left-pad"]
    volumes: [data, out]
    serve: true
    triggers: [{type: webhook, endpoint: /go, port: 9100}]
  second:
    tools: all
"""


def test_a_file_with_every_key_loads_and_each_unused_one_is_named(caplog):
    agent = load_agent(write("agentfile.yaml", EVERY_KEY))
    assert (agent.name, agent.max_steps, agent.tool_timeout, agent.max_cost, agent.warn_cost) == ("first", 5, 9, 2, 1)
    named = "persistence mcp_gateway volumes.out execution.mode execution.max_steps verify_steps verifier thinking"
    named += " durability notify_url schedule channel storage warm_pool resources.cpu resources.memory web_search"
    named += " hub://review composio:// openapi:// base_url auth routing port code_interpreter GITHUB_CREATE_ISSUE"
    assert [each for each in named.split() if each not in caplog.text] == []


def test_the_shipped_schema_is_current_and_agrees_with_the_loader():
    schema = json.loads(SCHEMA.read_text())
    assert schema == json_schema(), f"run: stepwell validate --schema > {SCHEMA}"
    jsonschema.validate(yaml.safe_load(EVERY_KEY), schema)
    for wrong in ({"runtime": {"provider": "antropic"}}, {"tools": ["bsah"]}, {"metdata": {}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"agents": {"a": wrong}}, schema)


def test_every_problem_is_reported_with_its_line_and_a_suggestion():
    found = problems_in("""
agents:
  main:
    metadata: {instructons: hi}
    runtime:
      provider: antropic
      temperature: 3
      max_turns: many
    tools:
      - 7
      - {name: x}
      - bsah
      - ./none.py
    collaborators: [main, helpr]
    output_type: {type: objet}
    governance: {max_budget_per_run: 0}
    triggers: [{type: webhok}, {type: webhook}]
  helper:
triggers: [{type: webhook, endpoint: /a, target_agent: nobody}]
""")
    expected = [
        (3, "warning", "Did you mean instructions?"),
        (5, "error", "Did you mean anthropic?"),
        (6, "error", "less than or equal to 2"),
        (7, "error", "whole number"),
        (9, "error", "It is 7"),
        (10, "error", "no source"),
        (11, "error", "Did you mean bash?"),
        (12, "error", "no file ./none.py"),
        (13, "error", "its own collaborator"),
        (13, "error", "Did you mean helper?"),
        (14, "error", "not a JSON Schema"),
        (15, "error", "greater than 0"),
        (16, "error", "Did you mean webhook?"),
        (16, "error", "needs a path"),
        (18, "error", "no agent 'nobody'"),
    ]
    assert [(each.line, each.level) for each in found] == [each[:2] for each in expected]
    assert [said for each, (*_, said) in zip(found, expected, strict=True) if said not in str(each)] == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", ":1: error: This is not an agentfile"),
        ("agents: {}", "There is no agent"),
        ("agents:\n\ta: {}", ":2: error: .*Indent with spaces"),
        ("agents:\n  a:\n    metadata:\n      goal: do: this", ":4: error: .*quote text"),
        ("agents: !!python/name:os.system", "the tag .* is not known"),
        ("agents: &a {b: *a}", "aliases"),
        ("agents: &a {<<: *a}", "aliases"),
        ("a0: &a0 [1]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 30}]\n" for n in range(1, 9)), "aliases"),
        ("agents: \x07", "control character"),
        ("agents:\n  a:\xa0b\n  c: d", "Line 2 has a no-break space"),
        ("```yaml\nagents: {}\n```", ":1: error: .*Markdown code fence"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_read_says_why(text, said):
    with pytest.raises(AgentfileError, match=said):
        load_agent(write("agentfile.yaml", text))


@pytest.mark.parametrize(
    "text",
    [
        "governence: {max_budget_per_run: 1}\nagents: {a: }",
        "governance: {max_budget: 1}\nagents: {a: }",
        "governance: {spend_cap: 1}\nagents: {a: }",
        "agents: {a: {tools: [{source: filesystem, confirm: true}]}}",
        "agents: {a: {tools: [{source: filesystem, read_only: true}]}}",
        "agents: {a: {tools: [filesystem, web_search], governance: {human_approval: {actions: [write_fil]}}}}",
        "governance: {rate_limit: slowly}\nagents: {a: }",
        "governance: {human_approval: {tools: [bash]}}\nagents: {a: }",
        "governance: {human_approval: true}\nagents: {a: }",
        "governance: {max_budget_per_run: 1}\ngovernance: {rate_limit: 0}\nagents: {a: }",
        "governance: {max_budget_per_run: '${UNSET_LIMIT}'}\nagents: {a: }",
        "governance: {max_budget_per_run: .nan}\nagents: {a: }",
        "agents: {a: {human_approval: {actions: [bash]}}}",
        "agents: {a: {runtime: {max_budget_per_run: 1}}}",
        "agents: {a: {tools: [{source: filesystem, action: [read_file]}]}}",
        "agents: {a: {tools: [filesystem], governance: {human_approval: {actions: [write-file]}}}}",
    ],
)
def test_a_restriction_that_would_have_no_effect_stops_the_run(text):
    with pytest.raises(AgentfileError):
        load_agent(write("agentfile.yaml", text))


def test_loose_spellings_and_anchors():
    agent = load_agent(
        write(
            "agentfile.yml",
            """
            x-usual: &usual {provider: OpenAI, model: 4, max_turns: 3.0, max_tokens: "50", temperature: null}
            governance: {rate_limit: off, human_approval: }
            agents:
              2024:
                governance: {}
                metadata: {role: 7, instructions: [a, b], constraints: [{Never: lie}, Be brief]}
                runtime: {<<: *usual, tool_timeout: "2"}
                tools: ask_user
                skills:
            """,
        )
    )
    assert agent.instructions == "You are a 7.\n\nInstructions:\n- a\n- b\n\nConstraints:\n- Never: lie\n- Be brief"
    assert (agent.name, agent.model, agent.max_steps, agent.tool_timeout) == ("2024", "openai:4", 3, 2)
    assert (agent.model_settings, [tool.name for tool in agent.tools]) == ({"max_tokens": 50}, ["ask_user"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_read_the_same_however_they_were_saved(encoding):
    text = "agents:\r\n  a:\r\n    skills: [s]\r\n    metadata:\r\n      goal: |\r\n        Café\r\n        crème\r\n"
    Path("agentfile.yaml").write_bytes(text.encode(encoding))
    write("s/SKILL.md", "").write_bytes("---\r\nname: Thé\r\ndescription: When: hot\r\n---\r\nPour.".encode(encoding))
    assert load_agent().instructions == "Goal: Café\ncrème\n\n## Skill: Thé\n\nWhen: hot\n\nPour."


def test_an_environment_merges_maps_replaces_lists_and_keeps_its_own_lines():
    text = """\
        agents:
          a: {runtime: {model: m, max_turns: 4}, tools: [memory]}
        environments:
          prod:
            agents: {a: {runtime: {model: big}, tools: [ask_user]}}
          broken:
            agents: {a: {runtime: {max_turns: lots}}}
        """
    agent = load_agent(path := write("agentfile.yaml", text).absolute(), environment="prod")
    assert (agent.model, agent.max_steps, [tool.name for tool in agent.tools]) == ("anthropic:big", 4, ["ask_user"])
    assert [(each.line, each.key) for each in validate(path)] == [
        (7, "agents.a.runtime.max_turns (with --environment broken)")
    ]
    with pytest.raises(UsageError, match="Did you mean prod"):
        load_agent(environment="prd")


def test_variables_are_filled_in_unless_they_are_secrets(caplog):
    write(".env", "TURNS=3\nSHOP=Acme\nSHOP_TOKEN=hunter2-hunter2\nDB=postgres://me:pass-word@db/x\n")
    goal = "${SHOP} ${NONE:-x} $${SHOP} ${LATER} ${SHOP_TOKEN} ${DB}"
    agent = loaded({"metadata": {"goal": goal}, "runtime": {"max_turns": "${TURNS}"}})
    assert (agent.instructions, agent.max_steps) == ("Goal: Acme x ${SHOP} ${LATER} ${SHOP_TOKEN} ${DB}", 3)
    assert "SHOP_TOKEN looks like a secret" in caplog.text
    for value, said in (("${SHOP_TOKEN}", "looks like a secret"), ("${LATER}", "needs the variable LATER")):
        with pytest.raises(AgentfileError, match=said) as caught:
            loaded({"runtime": {"model": value}})
        assert "hunter2" not in str(caught.value)


def test_the_overrides_beat_the_file_and_a_given_model_beats_them():
    agentfile({"metadata": {"role": "clerk"}, "runtime": {"provider": "anthropic", "model": "m", "max_turns": 9}})
    assert load_agent().model_settings == {"temperature": 0.2, "max_tokens": 8192}
    given = {"PROVIDER": "openai", "MODEL": "o", "TEMPERATURE": "1", "MAX_TOKENS": "7", "MAX_TURNS": "2"}
    given |= {"TOOL_TIMEOUT": "4", "HISTORY_WINDOW_TOKENS": "100", "SYSTEM_PROMPT": "Hush."}
    os.environ |= {f"AGENTFILE_{name}": value for name, value in given.items()}
    agent = load_agent()
    assert (agent.model, agent.max_steps, agent.tool_timeout, agent.instructions) == ("openai:o", 2, 4, "Hush.")
    assert agent.model_settings == {"temperature": 1, "max_tokens": 7, "context_window": 107}
    assert load_agent(model="local").model == "local"
    os.environ["AGENTFILE_MAX_TURNS"] = "few"
    with pytest.raises(UsageError, match="AGENTFILE_MAX_TURNS is 'few'"):
        load_agent()


def test_validate_imports_tools_elsewhere_and_names_the_line_that_fails():
    write("shop.py", SHOP + "    import os; open('pid', 'w').write(str(os.getpid()))\n")
    write("broken.py", "x = 1\nraise KeyError('DB')\n")
    write("dies.py", "import os\nos._exit(9)\n")
    found = validate(agentfile({"tools": ["./broken.py", "./dies.py", "./shop.py"]}).absolute())
    assert [each.level for each in found] == ["error", "error"]
    assert "broken.py, line 2: KeyError" in found[0].message
    assert "dies.py: it ended the process, with code 9" in found[1].message
    assert Path("pid").read_text() != str(os.getpid())


def _places(value, key=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for name, item in inner for place in [(*key, name), *_places(item, (*key, name))]]


SCALARS = st.sampled_from([None, True, 0, -1, 1.5, float("inf"), "", "x", "${UNSET}", "all", "a\0b", "mcp://", "/"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["source", "type"]), inner)
)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(_places(yaml.safe_load(EVERY_KEY))), VALUES), min_size=1, max_size=6))
def test_any_value_anywhere_loads_or_is_reported(changes):
    document = yaml.load(EVERY_KEY, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    for place, value in sorted(changes, key=lambda change: -len(change[0])):
        holder = document
        for name in place[:-1]:
            holder = holder[name]
        holder[place[-1]] = value
    text = json.dumps(document, indent=1).replace("Infinity", ".inf")
    with contextlib.suppress(AgentfileError):
        assert load_agent(write("agentfile.yaml", text)).name in document["agents"]


@pytest.mark.parametrize(
    "text",
    [
        "agents: {a: {runtime: {api_key: '${SHOP_TOKEN}'}, env: {X: '${UNSET}'}}}",
        "agents: {a: {tools: [{name: x, source: 'openapi://${UNSET}/a?key=${SHOP_TOKEN}'}], skills: 'hub://${UNSET}'}}",
        "agents: {a: {tools: [{source: memory, env: {A: '${SHOP_TOKEN}'}, options: {a: 1}}]}}",
        "agents: {a: {runtime: {resources: {cpu: 500m, base_image: '${UNSET}'}}}}",
        "agents: {a: {runtime: [], metadata: '', execution: [], governance: []}}\nvolumes: []",
        "agents: {a: }\ngovernance: {human_approval: false}\nmcp_servers: {x: {env: {A: '${SHOP_TOKEN}'}}}",
    ],
)
def test_what_is_empty_or_not_acted_on_does_not_stop_a_run(text, caplog):
    os.environ["SHOP_TOKEN"] = "hunter2-hunter2"
    assert load_agent(write("agentfile.yaml", text)).name == "a"
    assert "hunter2" not in caplog.text
