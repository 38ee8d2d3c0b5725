from aamcore.cli import main

raise SystemExit(main())
