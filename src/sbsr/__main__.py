import sys

from sbsr.cli import main

sys.exit(main())
