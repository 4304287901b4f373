"""docs/settings.md leaves out no setting that the code reads."""

import re

from stepwell.agentfile.variables import OVERRIDES
from stepwell.files.limits import VARIABLES, Limits
from stepwell.known_settings import KNOWN
from tests.support.shared import ROOT

READ = re.compile(r'(?:settings\.(?:get|number|integer)\(|_required\(|_SETTING = )"([A-Z][A-Z0-9_]+)"')


def test_every_setting_that_is_read_is_listed():
    read = {name for path in (ROOT / "src").rglob("*.py") for name in READ.findall(path.read_text(encoding="utf-8"))}
    read |= {*VARIABLES.values(), *(f"AGENTFILE_{key.upper()}" for key in OVERRIDES)}
    assert "STEPWELL_JOURNAL" in read
    assert read - set(re.findall(r"\w+", repr(KNOWN))) == set()


def test_the_listed_file_limits_are_the_real_defaults():
    real = {variable: str(value) for name, variable in VARIABLES.items() if (value := getattr(Limits, name))}
    assert {variable: KNOWN["Reading files"][variable][0] for variable in real} == real
