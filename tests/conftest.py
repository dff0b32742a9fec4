import signal

import pytest
from hypothesis import settings

from tests.support.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A suite started in the background would hand "ignore Ctrl-C" on to every command.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def model_server():
    from tests.support.model_server import ModelServer

    with ModelServer() as server:
        yield server
