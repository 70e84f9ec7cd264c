"""`python -m clar_allennlp.cli` is `clar`."""

import sys

from clar_allennlp.cli.main import main

if __name__ == "__main__":  # AllenNLP's --include-package may import this module
    sys.exit(main())
