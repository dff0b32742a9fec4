# The config's collections say which files are pages, and a change to any file can change a
# verdict. So this is one run of the whole site, which costs only what changed.
- id: docevals
  name: docevals
  description: Run the documentation's evals, with no request to a model.
  entry: python -P -X utf8 -m docevals_tasks.integrations.pre_commit
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
