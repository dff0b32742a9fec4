"""Commands that write evals, scripts and configs, or measure the judge."""
