"""Errors, limits, format versions, and the reading and writing of whole files."""

from clar_allennlp.files.cache import cache_directory
from clar_allennlp.files.errors import CorpusError, StrPath, UserError
from clar_allennlp.files.lines import read_lines
from clar_allennlp.files.output import atomic_output, atomic_path
from clar_allennlp.files.versions import check_format_version

__all__ = [
    "CorpusError",
    "StrPath",
    "UserError",
    "atomic_output",
    "atomic_path",
    "cache_directory",
    "check_format_version",
    "read_lines",
]
