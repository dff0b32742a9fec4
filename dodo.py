"""`doit docevals` checks this project's own docs, by the evals in .manni.config.yaml."""

from docevals_tasks import docevals_tasks

DOIT_CONFIG = {"default_tasks": ["docevals"], "num_process": 4, "par_type": "thread"}

globals().update(docevals_tasks(config=".manni.config.yaml"))
