collections:
- name: site
  paths:
  - docs
docevals:
  defaults:
    suite: default
  evals:
    no-todo:
      grader: command
      assertion: No TODO.
      command: ["{python}", -IS, -Xutf8, manni-docevals-scripts/no-todo.py, "{files}"]
      inputs: []
      generated-assertion-hash: 7b37df778b2d595c0774ef5c8c378bf993d79659aa69d2621046913e1f4323c6
  suites:
    default:
      evals:
      - no-todo
