"""Where tests and replays step into a workflow."""

from stepwell.agent.driver import Driver
from stepwell.agent.open_call import OpenCall
from stepwell.messages import Call
from stepwell.tools.tool import AnyTool
from stepwell.workflow.halts import Halt
from stepwell.workflow.steps import Step


class Rehearsal:
    """This one changes nothing."""

    def cast(self, tool: AnyTool) -> AnyTool:
        return tool

    def is_recorded_as(self, step: Step, call: Call) -> bool:
        return (step.name, step.arguments) == (call.name, call.arguments)

    async def before_result(self, driver: Driver, step: Step, call: OpenCall) -> None:
        pass

    def before_start(self, step: Step) -> None:
        pass

    def halted(self, halt: Halt) -> None:
        pass
