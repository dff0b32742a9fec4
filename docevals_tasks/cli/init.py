"""`docevals init`."""

from docevals_tasks.authoring.init import initialise
from docevals_tasks.graph.output import show
from docevals_tasks.options import Options


def main(options: Options) -> int:
    show(initialise(options.cwd))
    return 0
