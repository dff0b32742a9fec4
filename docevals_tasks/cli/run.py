"""`docevals run`."""

import sys

from docevals_tasks.graph.output import deliver
from docevals_tasks.graph.run import run_graph
from docevals_tasks.options import Options


def main(options: Options) -> int:
    shown, code = run_graph(options)
    deliver(shown, options, sys.stdout)
    return code
