import os

import pytest

from tests.fleet.helpers import new_site, obey


@pytest.fixture
def site(isolated, tmp_path):
    """A fleet with no worker yet."""
    with new_site(tmp_path) as site:
        os.environ |= site.settings
        yield site


@pytest.fixture(scope="module")
def standing_site(tmp_path_factory):
    with new_site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def fleet(isolated, standing_site):
    """A fleet with one worker, which the module's tests share."""
    os.environ |= standing_site.settings
    standing_site.model.script = obey
    if not standing_site.started:
        standing_site.start().ready()
    return standing_site
