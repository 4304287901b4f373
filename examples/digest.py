"""A workflow that summarises each file in a folder, asks before it writes the digest, and can be killed at any time.

stepwell run docs --agent examples/digest.py:digest
"""

from pathlib import Path

from stepwell import Agent, Tool, Workflow, read_file, workflow

summariser = Agent(name="summariser", instructions="Say in one sentence what the document is about.")


@Tool(effect="read")
def files_in(folder: str) -> list[Path]:
    return sorted(path for path in Path(folder).iterdir() if path.is_file())


@Tool(effect="read")
def read(path: Path) -> str:
    return read_file(path).content


@Tool(effect="idempotent", approval=True)
def save(path: str, text: str) -> None:
    Path(path).write_text(text, encoding="utf-8")


async def summarise(path: Path) -> str:
    run = await summariser.run(f"{path.name}:\n{await read(path)}")
    return f"- {path.name}: {run.output or run.error}\n"


@Workflow
async def digest(folder: str) -> str:
    lines = await workflow.map(summarise, await files_in(folder), concurrency=4)
    name = f"digest-{await workflow.now():%Y-%m-%d}.md"
    await save(name, "".join(lines))
    return name
