"""Many machines on one journal. Temporal decides which worker drives a run, and knows only the run's id."""

from stepwell.agent.runner import Runner
from stepwell.errors import needs_extra


def runner_at(address: str) -> Runner:
    with needs_extra("temporal", "STEPWELL_FLEET"):
        from stepwell.fleet.runner import TemporalRunner
    return TemporalRunner(address)
