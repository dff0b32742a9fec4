"""Pairs as doit tasks. The only package that imports doit."""
