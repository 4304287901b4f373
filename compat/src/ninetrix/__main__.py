import sys

from ninetrix.cli import main

sys.exit(main())
