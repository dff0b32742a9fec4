"""Imports litellm, set up to fetch nothing, read no `.env` and print nothing."""

import functools
import gc
import logging
import os
from typing import Any


@functools.cache
def load_litellm() -> Any:
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_OFFLINE_MODE"] = "true"
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    # The import makes a million lasting objects, which each collection would walk again.
    collecting = gc.isenabled()
    gc.disable()
    try:
        import litellm
    finally:
        gc.freeze()
        if collecting:
            gc.enable()
    litellm.suppress_debug_info = True
    litellm.drop_params = True
    logging.getLogger("LiteLLM").disabled = True  # its lines may hold what a server echoed
    return litellm
