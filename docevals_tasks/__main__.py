from docevals_tasks.cli.main import main

raise SystemExit(main())
