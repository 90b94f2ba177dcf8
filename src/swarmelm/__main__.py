import sys

from swarmelm.cli import main

sys.exit(main())
