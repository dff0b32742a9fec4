"""Find pages, read them, and select the text that an eval grades."""
