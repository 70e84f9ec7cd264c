"""Errors, limits, and the reading and writing of whole files."""

from clar_allennlp.files.errors import CorpusError, StrPath, UserError
from clar_allennlp.files.lines import read_lines
from clar_allennlp.files.output import atomic_output

__all__ = ["CorpusError", "StrPath", "UserError", "atomic_output", "read_lines"]
