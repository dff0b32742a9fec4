"""The Sphinx extension: `extensions = ["docevals_tasks.sphinx"]`."""

from docevals_tasks.integrations.sphinx_extension import setup

__all__ = ["setup"]
