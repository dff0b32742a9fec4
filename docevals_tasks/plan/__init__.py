"""Config and pages in, page-by-eval pairs out."""
