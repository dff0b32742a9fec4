"""`docevals generate`."""

import sys

from docevals_tasks.graph import names
from docevals_tasks.graph.output import deliver
from docevals_tasks.graph.run import run_graph
from docevals_tasks.options import Options


def main(options: Options) -> int:
    summary, code = run_graph(options, names.SCRIPTS)
    deliver(summary, options, sys.stdout)
    return code
