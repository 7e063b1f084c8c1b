import sys

from snowball.app.cli.main import main

sys.exit(main())
