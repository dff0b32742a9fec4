"""A JavaScript pattern, rewritten so that the engine gives JavaScript's answers."""

from functools import lru_cache

from docevals_tasks.jsregex.worker import Program, with_stand_ins


@lru_cache(maxsize=1024)
def program_for(pattern: str, flags: str) -> Program:
    source = pattern if {"u", "v"} & set(flags) else with_stand_ins(pattern)
    return source, flags, "", flags
