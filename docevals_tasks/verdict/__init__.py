"""Grades in, outcomes and an exit code out. Every function here is pure."""
