import sys

from snowball.cli import main

sys.exit(main())
