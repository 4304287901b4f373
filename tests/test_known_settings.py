"""docs/settings.md has the settings that a search of the source cannot find."""

from stepwell.agentfile.variables import OVERRIDES
from stepwell.files.limits import VARIABLES, Limits
from stepwell.known_settings import KNOWN


def test_the_settings_whose_names_are_computed_are_listed():
    read = {*VARIABLES.values(), *(f"AGENTFILE_{key.upper()}" for key in OVERRIDES)}
    assert read - {name for topic in KNOWN.values() for name in topic} == set()


def test_the_listed_file_limits_are_the_real_defaults():
    real = {variable: str(value) for name, variable in VARIABLES.items() if (value := getattr(Limits, name))}
    assert {variable: KNOWN["Reading files"][variable][0] for variable in real} == real
