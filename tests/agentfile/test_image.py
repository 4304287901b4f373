import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from stepwell.agentfile import load_agent
from stepwell.agentfile.image.context import Context
from stepwell.agentfile.image.wheels import wheel_of
from stepwell.agentfile.reading import read_agentfile
from stepwell.errors import UsageError
from tests.support.agentfiles import SHOP, agentfile, fake_engines
from tests.support.model_server import by_turn
from tests.support.processes import stepwell, stepwell_json, write
from tests.support.shared import ROOT

BASE = "localhost/stepwell-test-base"
BUILDAH = ["buildah", "--storage-driver", "vfs"]
HOSTED = {"provider": "openai", "model": "test"}


def context_of(path, key=None, environment=None, include=()):
    file = read_agentfile(path.absolute(), environment)
    Context(file, key, base=None, extras=(), include=[Path(each).absolute() for each in include]).write(Path("out"))
    files = {each.relative_to("out").as_posix(): each for each in Path("out").rglob("*") if each.is_file()}
    return {name: "" if name.endswith(".whl") else each.read_text() for name, each in files.items()}


def test_the_context_holds_what_the_agent_needs_and_nothing_of_this_machine(tmp_path, monkeypatch):
    write("shared/far.py", "import near_far\nfrom ninetrix import Tool\n@Tool\ndef far(): ...")
    write("shared/near_far.py", "")
    write("project/.env", "SHOP_TOKEN=hunter2-hunter2\nSHOP=Acme Limited\n")
    monkeypatch.chdir("project")
    write("tools/shop.py", SHOP + "    import absent_here.sub, helper\n    def later(): from lib.money import cents\n")
    for name in ("tools/helper.py", "tools/unused.py", "lib/__init__.py", "lib/rates.py", "data/a.csv", "data/.env"):
        write(name, "")
    write("lib/money.py", "from . import rates")
    write("server.py", "import os; os.environ['DEPOT']")
    write("skills/tea/SKILL.md", "Pour.")
    env = {"API_KEY": "literal-key-1", "OTHER_TOKEN": "${OTHER_TOKEN:-literal-key-2}", "MODE": "fast"}
    servers = {
        "own": {"command": sys.executable, "args": [os.path.abspath("server.py")], "env": env},
        "far": {"url": "http://127.0.0.1:9/mcp", "headers": {"Authorization": "Bearer literal-key-3"}},
        "unused": {"command": "x", "env": {"A": "literal-key-4"}},
    }
    write("mcp.json", json.dumps({"mcpServers": servers}))
    shop = {"source": "./tools/shop.py", "dependencies": {"pip": ["absent-here>=1"], "apt": ["jq"], "install": "true"}}
    pets = {"source": "openapi://x", "auth": {"token": "literal-key-5"}}
    agent = {
        "metadata": {"goal": "Serve ${SHOP} with ${SHOP_TOKEN}"},
        "tools": [shop, str(tmp_path / "shared/far.py"), "mcp://own", "mcp://far", pets, "bash"],
        "skills": ["./skills/tea"],
        "packages": ["curl", "pip:six", "npm:left-pad"],
        "triggers": [{"type": "webhook", "endpoint": "/go"}],
    }
    governance = {"human_approval": {"actions": ["refund"], "notify_url": "http://127.0.0.1:9/literal-key-6"}}
    prod = {"agents": {"main": {"runtime": {"model": "big"}}}}
    path = agentfile(agent, governance=governance, mcp_gateway={"token": "literal-key-7"}, environments={"prod": prod})
    files = context_of(path, environment="prod", include=["data"])

    copied = "agentfile.yaml mcp.json tools_manifest.json tools/shop.py tools/helper.py lib/__init__.py lib/money.py"
    copied += " lib/rates.py server.py skills/tea/SKILL.md data/a.csv outside/1/far.py outside/1/near_far.py"
    assert {name[4:] for name in files if name.startswith("app/")} == set(copied.split())
    everything = "".join(files.values())
    assert [each for each in ("literal-key", "hunter2", "Acme", str(tmp_path), sys.prefix) if each in everything] == []
    assert [tool["name"] for tool in json.loads(files["app/tools_manifest.json"])] == ["price", "refund", "far"]
    ours, compat, *declared = files["requirements.txt"].split()
    assert (ours.endswith("[mcp,providers,server]"), compat[2:] in files) == (True, True)
    assert declared == ["six", "absent-here>=1"]
    for expected in ("curl nodejs npm jq", "left-pad", "USER 10001", "VOLUME /data", "ANTHROPIC_API_KEY", "DEPOT"):
        assert expected in files["Dockerfile"]
    inside = yaml.safe_load(files["app/agentfile.yaml"])
    assert inside["governance"] == {"human_approval": {"actions": ["refund"]}}
    assert inside["agents"]["main"]["runtime"] == {"model": "big"}
    assert json.loads(files["app/mcp.json"])["mcpServers"]["own"] == {
        "command": "python",
        "args": ["/app/server.py"],
        "env": {"API_KEY": "${API_KEY}", "OTHER_TOKEN": "${OTHER_TOKEN}", "MODE": "fast"},
    }


def test_in_an_image_bash_asks_only_if_the_file_says_so():
    named = {"human_approval": {"actions": ["bash"]}}
    agents = {"a": {"tools": ["bash"]}, "b": {"tools": ["shell"], "governance": named}, "c": {}}
    context_of(agentfile(agents=agents))
    assert [load_agent(f"out/app/agentfile.yaml:{key}").tools[0].options["approval"] for key in "ab"] == [False, True]
    assert list(yaml.safe_load(context_of(Path("agentfile.yaml"), "b")["app/agentfile.yaml"])["agents"]) == ["b"]


@pytest.mark.parametrize(
    ("agent", "said"),
    [
        ({"tools": ["./broken.py"]}, r"broken.py, line 2: ModuleNotFoundError"),
        ({"tools": ["./leaky.py"]}, "leaky.py, line 1, holds the value of SHOP_TOKEN"),
        ({"tools": ["mcp://leaky"]}, "looks like a secret"),
        ({"tools": [{"source": "bash", "approval": "${UNSET}"}]}, "needs the variable UNSET"),
        ({"packages": ["pip:git+https://me:pass-word@127.0.0.1/x"]}, "looks like a secret"),
        ({"packages": ["jq\nRUN false"]}, "not the name of a package"),
        ({"runtime": {"resources": {"base_image": "a\nRUN false"}}}, "not the name of an image"),
    ],
)
def test_what_must_not_be_built_is_refused(agent, said):
    os.environ["SHOP_TOKEN"] = "hunter2-hunter2"
    write("broken.py", "\nimport absent_here")
    write("leaky.py", "KEY = 'hunter2-hunter2'")
    write("mcp.json", json.dumps({"mcpServers": {"leaky": {"command": "x", "args": ["--token", "abcdef"]}}}))
    with pytest.raises(UsageError, match=said):
        context_of(agentfile(agent))
    assert not Path("out").exists()


@pytest.mark.parametrize("source", ["tools/shop.py", "../shop.py"])
def test_a_file_that_an_approval_names_by_its_path_is_guarded_in_the_image(source):
    write("project/tools/shop.py", SHOP)
    write("shop.py", SHOP)
    text = f"agents: {{a: {{tools: [{source}]}}}}\ngovernance: {{human_approval: {{actions: [{source}]}}}}"
    context_of(write("project/agentfile.yaml", text))
    assert [tool.options["approval"] for tool in load_agent("out/app").tools] == [True, True]


def test_the_projects_secrets_are_known_from_another_folder():
    write("project/.env", "SHOP_TOKEN=hunter2-hunter2")
    write("project/leaky.py", "KEY = 'hunter2-hunter2'")
    with pytest.raises(UsageError, match="holds the value of SHOP_TOKEN"):
        context_of(write("project/agentfile.yaml", "agents: {a: {tools: [./leaky.py]}}"))


def test_a_folder_with_other_files_is_not_replaced():
    write("out/app/mine.txt", "mine")
    with pytest.raises(UsageError, match="holds other files"):
        context_of(agentfile())
    assert Path("out/app/mine.txt").exists()


def test_a_stepwell_that_came_from_a_wheel_makes_the_same_wheel():
    name, data = wheel_of("stepwell", ["stepwell"])
    Path(name).write_bytes(data)
    with zipfile.ZipFile(name) as wheel:
        assert {"stepwell/py.typed", "stepwell/agentfile/agentfile.schema.json"} <= set(wheel.namelist())
        wheel.extractall("site")
    program = """if True:
        import sys, stepwell.agentfile.image.wheels as wheels
        assert "site" in wheels.__file__
        sys.stdout.buffer.write(wheels.wheel_of("stepwell", ["stepwell"])[1])
    """
    again = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": "site"}, capture_output=True
    )
    assert again.stdout == data


def test_the_first_engine_that_works_builds_and_with_none_the_context_is_written():
    agentfile({"runtime": HOSTED})
    os.environ["PIP_INDEX_URL"] = "http://127.0.0.1:9/simple"
    asked = fake_engines(docker=False, podman=True)
    assert stepwell_json("build")["engine"] == "podman"
    assert asked()[-1]["words"][-3:-1] == ["--tag", "stepwell/main:latest"]
    assert "PIP_INDEX_URL=http://127.0.0.1:9/simple" in asked()[-1]["network"]
    assert "127.0.0.1" not in Path(".stepwell/build/main/Dockerfile").read_text()
    fake_engines(docker=False, podman=False)
    done = stepwell("build")
    assert (done.stdout, "No image was built" in done.stderr) == (".stepwell/build/main\n", True)


def test_an_image_is_given_keys_by_name_and_the_local_files_limits():
    write(".env", "SHOP_TOKEN=hunter2\nGROQ_API_KEY=hunter3\nUNRELATED_TOKEN=hunter4\n")
    Path("in").mkdir()
    volume = {"name": "v", "host_path": "./in", "container_path": "/in", "read_only": True}
    agentfile({"runtime": {"resources": {"cpu": 0.5, "memory": "1Ki"}}, "volumes": [volume]})
    asked = fake_engines(docker=True)
    stepwell("run", "--image", "shop:2", "--model", "groq:m", "--env", "MORE=hunter5", "--", "-Hi")
    assert " ".join(asked()[-1]["words"]) == (
        "docker run --env SHOP_TOKEN --env GROQ_API_KEY --env MORE --volume shop-data:/data "
        f"--volume {Path('in').absolute()}:/in:ro --rm --interactive --cpu-period 100000 --cpu-quota 50000 "
        "--memory 1024 shop:2 run --model=groq:m -- -Hi"
    )
    assert (asked()[-1]["env"]["SHOP_TOKEN"], asked()[-1]["env"]["MORE"]) == ("hunter2", "hunter5")
    stepwell("run", "--image", "shop:2", "--agent", "agentfile.yaml:main", "Hi")
    assert asked()[-1]["words"][-4:] == ["run", "--agent=/app/agentfile.yaml:main", "--", "Hi"]
    assert "not built for that" in stepwell("run", "Hi", "--image", "shop:2", "--environment", "prod", expect=2).stderr


@pytest.fixture
def image():
    inspect = [*BUILDAH, "inspect", "--type", "image", BASE]
    if not shutil.which("buildah") or subprocess.run(inspect, capture_output=True).returncode:
        pytest.skip("needs buildah and the base image: scripts/base_image.sh")
    name = f"localhost/stepwell-test-{os.urandom(4).hex()}"
    yield name
    subprocess.run([*BUILDAH, "rmi", name], capture_output=True)


@pytest.mark.timeout(900)
def test_a_real_image_runs_its_python_tool_pauses_and_goes_on(server, image):
    write(".env", "SHOP_TOKEN=hunter2-hunter2\n")
    write("tools/helper.py", "WORD = 'helped'")
    write(
        "tools/probe.py",
        """
        import os, subprocess
        from ninetrix import Tool

        @Tool
        def probe() -> list:
            import helper, six
            open("scratch.txt", "w").close()
            places = ["/app", "/run", "/etc/pip.conf", "/tmp", "/opt/stepwell/requirements.txt"]
            found = subprocess.run(["grep", "-rlE", "hunter[2]|PIP[_]|BEGIN[ ]CERT", *places], capture_output=True)
            return [os.getuid(), helper.WORD, six.__name__, len(os.environ["SHOP_TOKEN"]), found.stdout.decode()]
        """,
    )
    tools = [{"name": "probe", "source": "./tools/probe.py", "dependencies": {"pip": ["six"]}}, "bash"]
    runtime = HOSTED | {"resources": {"base_image": BASE}}
    agentfile({"runtime": runtime, "tools": tools}, governance={"human_approval": {"actions": ["probe"]}})
    os.environ["STEPWELL_ENGINE"] = "buildah"
    assert stepwell_json("build", "--tag", image, timeout=800)["tools"] == ["probe"]
    shutil.rmtree("tools")
    os.remove("agentfile.yaml")

    server.script = by_turn(("bash", {"command": "pwd; echo key=$SHOP_TOKEN"}), ("probe", {}), "Done")
    assert stepwell_json("run", "--image", image, "Go", expect=3, timeout=280)["pending"][0]["name"] == "probe"
    assert stepwell("run", "--image", image, "--exec", "resume", "last", "--approve", timeout=280).stdout == "Done\n"
    shell, probed = (each["content"] for each in server.requests[-1]["messages"] if each["role"] == "tool")
    assert shell == "/data/workspace\nkey=\n[exit code 0]"
    assert json.loads(probed) == [10001, "helped", "six", 15, ""]


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_a_real_image_has_its_packages_and_its_mcp_server(server, image):
    shutil.copytree(ROOT / "examples/agentfile", ".", dirs_exist_ok=True)
    shell = {"source": "bash", "dependencies": {"install": "echo made >/opt/note"}}
    agentfile({"runtime": HOSTED, "tools": ["mcp://stock", shell], "packages": ["jq", "npm:is-number"]})
    stepwell("build", "--tag", image, "--base-image", BASE, "--engine", "buildah", timeout=1500)
    command = "jq -n 1+1; cat /opt/note; ls /usr/local/lib/node_modules"
    server.script = by_turn([("units_in_stock", {"product": "kettle"}), ("bash", {"command": command})], "Done")
    stepwell("run", "--image", image, "--engine", "buildah", "Go", timeout=280)
    stock, shown = (each["content"] for each in server.requests[-1]["messages"][-2:])
    assert ("42" in stock, shown) == (True, "2\nmade\nis-number\n[exit code 0]")
