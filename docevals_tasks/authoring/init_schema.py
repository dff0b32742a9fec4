"""The copy of the config's schema that editors read. Git ignores it, and runs keep it current."""

import contextlib
import os

from docevals_tasks import config as config_package
from docevals_tasks.config.settings import STATE_FOLDER, Config
from docevals_tasks.errors import SourceError
from docevals_tasks.files import read_bytes, write_atomic

SCHEMA_COPY = f"{STATE_FOLDER}/cache/config.schema.json"


def installed_schema() -> bytes:
    # Every run comes here, and importlib.resources is slow to import.
    return read_bytes(os.path.join(config_package.__path__[0], "schemas", "config.json"))


def refresh_schema_copy(config: Config) -> None:
    """For a config that names the copy, which a new clone lacks and an upgrade outdates."""
    with contextlib.suppress(OSError, SourceError):  # without it an editor only completes less
        if config.file and SCHEMA_COPY.encode() in read_bytes(config.path(config.file)):
            path, schema = config.path(SCHEMA_COPY), installed_schema()
            if not os.path.exists(path) or read_bytes(path) != schema:
                write_atomic(path, schema)
