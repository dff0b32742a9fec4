"""Doors onto the graph from other tools."""
