"""The CoNLL-2009 semantic score, for the training metric and for `clar score`."""

from clar_allennlp.scoring.files import read_merge, score_files, sentence_pairs
from clar_allennlp.scoring.scorer import Scorer
from clar_allennlp.scoring.tally import Tally

__all__ = ["Scorer", "Tally", "read_merge", "score_files", "sentence_pairs"]
