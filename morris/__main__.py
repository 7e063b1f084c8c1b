import sys

from morris.cli import main

sys.exit(main())
