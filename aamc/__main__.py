from aamc import main

raise SystemExit(main())
