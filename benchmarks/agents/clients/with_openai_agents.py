from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI


def make(tool):
    set_tracing_disabled(True)
    agent = Agent("agent", model=OpenAIChatCompletionsModel("m", AsyncOpenAI()), tools=[function_tool(tool)])

    async def run(prompt):
        events = Runner.run_streamed(agent, prompt, max_turns=10_000).stream_events()
        raw = (event.data async for event in events if event.type == "raw_response_event")
        return "".join([data.delta async for data in raw if data.type == "response.output_text.delta"])

    return run
