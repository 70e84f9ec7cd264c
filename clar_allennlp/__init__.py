"""Cross-lingual semantic role labelling. Import `clar_allennlp.plugin` to register it all."""

from clar_allennlp.compat import import_hook

import_hook.install()
