"""Read and validate YAML, and splice edits into it."""
