"""The floor: no validation, no retries, no record."""

import json
import os

import aiohttp


def make(tool):
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    fixed = {"model": "m", "stream": True}
    fixed["tools"] = [{"type": "function", "function": {"name": tool.__name__, "parameters": {"type": "object"}}}]
    session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))

    async def run(prompt):
        messages = [{"role": "user", "content": prompt}]
        while True:
            text, fragments = [], []
            async with session.post(url, json=fixed | {"messages": messages}) as response:
                async for line in response.content:
                    for choice in json.loads(line[6:])["choices"] if line.startswith(b"data: {") else ():
                        text.append(choice["delta"].get("content", ""))
                        fragments += choice["delta"].get("tool_calls", [])
            if not fragments:
                return "".join(text)
            call = fragments[0]
            call["function"]["arguments"] = "".join(each["function"]["arguments"] for each in fragments)
            result = await tool(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": str(result)})

    return run
