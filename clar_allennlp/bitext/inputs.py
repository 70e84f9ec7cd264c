"""What `align` and `project` share: from two files to sentence pairs with roles and word links."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, TypedDict, get_args

import numpy

from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.settings import Mismatches
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.alignment.workers import CHUNK_PAIRS
from clar_allennlp.bitext.completion import Completion
from clar_allennlp.bitext.sides import ParallelFile, ParallelText
from clar_allennlp.bitext.step_check import StepCheck
from clar_allennlp.files import CorpusError, StrPath, UserError
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.word_linker import DEFAULT_ENCODER, WordLinker

_LISTED_MISMATCHES = 20


class InputOptions(TypedDict, total=False):
    """
    The keywords that both `align` and `project` take. All are optional.

    # Parameters

    archive : `StrPath | Labeller`
        A trained model, to label the sentences that have no roles. It needs `languages`.
    languages : `Sequence[str]`
        The languages of the source and of the target. Plain text is split by their rules, unless a
        file of links counts its words.
    labels : `str`
        One of the archive's label sets, to label both sides in. By default each gets its own.
    verbs_only : `bool`, (default = `False`)
        Whether to leave out nominal, adjectival and other predicates.
    links : `StrPath`
        A file of word links in Pharaoh format. Without it, an encoder finds them.
    links_base : `int`
        The position of a sentence's first word in that file, 0 or 1. It is needed if no link has
        the position 0.
    encoder : `str`
        The multilingual Hugging Face encoder that finds the links. By default it is the archive's
        frozen encoder, or else mBERT.
    layers : `int`
        How many of that encoder's layers to run; by default, two thirds.
    device : `str`
        Where the archive and the encoder run: "cpu" or "cuda:N". By default, a GPU if one works.
    mismatches : `str`, (default = `"refuse"`)
        What to do about pairs that are no translations. With `"refuse"`, a stretch that is out of
        step raises a `UserError`, and a single pair gets nothing. With `"skip"`, both get nothing.
        With `"keep"`, nothing is checked.
    source_words, target_words : `StrPath`
        The UD file with the words of a side in UP 2.0's format.
    encoding : `str`, (default = `"utf-8"`)
        The text encoding of the input files.
    """

    archive: StrPath | Labeller | None
    languages: Sequence[str] | None
    labels: str | None
    verbs_only: bool
    links: StrPath | None
    links_base: int | None
    encoder: str | None
    layers: int | None
    device: str | None
    mismatches: Mismatches
    source_words: StrPath | None
    target_words: StrPath | None
    encoding: str


@dataclass
class LinkedText:
    """
    Sentence pairs with their roles and links. Iterating it gives chunks, as often as needed.

    The pairs that are flagged in `untranslated` come without links, and so nothing aligns in them.
    """

    chunks: Iterable[Iterable[SentencePair]]
    untranslated: numpy.ndarray  # (sentence pairs,)

    def __iter__(self) -> Iterator[Iterable[SentencePair]]:
        for number, chunk in enumerate(self.chunks):
            flags = self.untranslated[number * CHUNK_PAIRS : (number + 1) * CHUNK_PAIRS]
            if flags.any():
                pairs = zip(chunk, flags, strict=True)
                chunk = [pair._replace(links=[]) if flag else pair for pair, flag in pairs]
            yield chunk

    def summary(self) -> dict[str, Any]:
        """Counts all pairs and the untranslated ones, and lists the first of those, from 1."""
        numbers = numpy.flatnonzero(self.untranslated) + 1
        return {
            "sentences": len(self.untranslated),
            "untranslated": len(numbers),
            "first_untranslated": numbers[:_LISTED_MISMATCHES].tolist(),
        }


@dataclass
class Inputs:
    """
    The input files and `InputOptions` of one call, and the steps that make them ready.

    Making it only checks the options. `read` is quick, and `link` does the long work.
    """

    source: StrPath
    target: StrPath
    archive: StrPath | Labeller | None = None
    languages: Sequence[str] | None = None
    labels: str | None = None
    verbs_only: bool = False
    links: StrPath | None = None
    links_base: int | None = None
    encoder: str | None = None
    layers: int | None = None
    device: str | None = None
    mismatches: Mismatches = "refuse"
    source_words: StrPath | None = None
    target_words: StrPath | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.archive is not None and not self.languages:
            raise UserError("--archive needs the files' languages: --languages L1 L2")
        if self.languages and (isinstance(self.languages, str) or len(self.languages) != 2):
            raise UserError("`languages` names those of both files, as in ('en', 'de')")
        if self.labels and self.archive is None:
            raise UserError("--labels names a label set of the --archive, so it needs one")
        if self.links and self.encoder:
            raise UserError("--encoder finds the word links, and so does not go with --links")
        if self.mismatches not in get_args(Mismatches):
            raise UserError(f"--mismatches is one of {', '.join(get_args(Mismatches))}")

    def paths(self, *others: object) -> list[StrPath]:
        """Lists all that is read, with any paths among `others`, so that no output replaces it."""
        own = self.source, self.target, self.source_words, self.target_words, self.links
        archive = self.archive.archive if isinstance(self.archive, Labeller) else self.archive
        paths = [p for p in (*own, archive, *others) if isinstance(p, str | PathLike)]
        if paths.count("-") > 1:
            raise UserError("only one of the files can be standard input")
        return paths

    def read(self, at_spaces: bool = False) -> ParallelText:
        """Reads the files. `at_spaces` splits plain text there even if `languages` are given."""
        # The positions in a user's own file count the words between spaces.
        at_spaces = at_spaces or bool(self.links) or not self.languages
        languages = self.languages or (None, None)
        source = ParallelFile(self.source, languages[0], self.source_words, at_spaces)
        target = ParallelFile(self.target, languages[1], self.target_words, at_spaces)
        return ParallelText(source, target, self.links, self.links_base, self.encoding)

    @cached_property
    def labeller(self) -> Labeller | None:
        """The archive's labeller, which is loaded on first use."""
        if self.archive is None:
            return None
        if isinstance(self.archive, Labeller):
            labeller = copy(self.archive)  # the caller's stays as it is
        else:
            labeller = Labeller.load(self.archive, device=self.device)
        labeller.verbs_only |= self.verbs_only
        labeller.labels = self.labels or labeller.labels
        return labeller

    def link(self, text: ParallelText, label_target: bool) -> LinkedText:
        """
        Gives `text` the links and roles that it lacks, and deals with its mismatches.

        The target needs roles only with `label_target`.
        """
        check = StepCheck(text, self.mismatches)
        if self.links:
            check.by_lengths()
        sides = text.sides[: 1 + label_target]
        if self.archive is None:
            for side in sides:
                if not side.has_predicates():
                    cause = "it has no roles; to label it, pass --archive ARCHIVE --languages L1 L2"
                    raise CorpusError(side.path, None, cause)
            if self.links:
                return LinkedText(text, check.untranslated)

        linker = self._linker()
        if linker is not None:
            check.before_linking(linker)
        languages = (self.languages or ())[: len(sides)] if self.labeller else ()
        completion = Completion(text, linker, self.labeller, languages, self.mismatches != "keep")
        chunks = Spool(completion)
        check.by_likenesses(completion.likenesses)
        return LinkedText(chunks, check.untranslated)

    def _linker(self) -> WordLinker | None:
        """Unless told otherwise, links by the labeller's frozen encoder, which then runs once."""
        if self.links:
            return None
        own = self.labeller.engine.word_vectors if self.labeller else None
        if own is not None and self.encoder is None and self.layers is None:
            return WordLinker(own)
        return WordLinker.load(self.encoder or DEFAULT_ENCODER, self.layers, self.device)
