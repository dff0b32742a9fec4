# Every release must read this file as it is. Don't update it.
- file: docs/backups.md
  eval: no-promises
  expected: pass
  rationale: It describes what exists.
  reviewed: true
  reviewed-by: support
  content-hash: 7e8e2ec14ba4e0210b83dc41581b3ca2a9974f3206f1f0efdc6d4ad60829af65
  source: review
- file: docs/restore.md
  eval: no-promises
  expected: fail
