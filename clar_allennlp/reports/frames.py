"""Shows labelled sentences to a reader, in a terminal or on a page."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from more_itertools import map_reduce

from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.files import StrPath
from clar_allennlp.reports.pages import write_page

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a terminal would obey these


class Stretch(NamedTuple):
    text: str
    label: str = ""
    score: float | None = None
    is_predicate: bool = False


def stretches(words: list[str], frame: Frame) -> Iterator[Stretch]:
    """The sentence, cut at the edges of the predicate and the arguments."""
    own = (frame.predicate, frame.predicate)
    spans = map_reduce(frame.arguments, lambda argument: argument.span or (argument.head,) * 2)
    done = 0
    for first, last in sorted({own, *spans}):
        arguments = spans.get((first, last), [])
        is_predicate = (first, last) == own
        labels = [frame.sense or "?"] * is_predicate + [argument.role for argument in arguments]
        if done < first:
            yield Stretch(" ".join(words[done:first]))
        score = arguments[0].score if arguments else None
        yield Stretch(" ".join(words[first : last + 1]), "|".join(labels), score, is_predicate)
        done = last + 1
    if done < len(words):
        yield Stretch(" ".join(words[done:]))


def format_for_terminal(sentence: Sentence) -> str:
    lines = [" ".join(sentence.words)]
    for frame in sentence.frames:
        lines.append(f"  {frame.sense}  ({sentence.words[frame.predicate]})")
        width = max((len(argument.role) for argument in frame.arguments), default=0)
        for argument in frame.arguments:
            first, last = argument.span or (argument.head, argument.head)
            text = " ".join(sentence.words[first : last + 1])
            lines.append(f"    {argument.role:<{width}}  {argument.score:.2f}  {text}")
    if not sentence.frames:
        lines.append("  no predicate")
    return "".join(_CONTROL.sub("\ufffd", line) + "\n" for line in lines) + "\n"


def write_frames_page(
    sentences: Iterable[Sentence], path: StrPath, inputs: Iterable[StrPath | None] = ()
) -> None:
    values = {"sentences": sentences, "stretches": stretches, "colour": _colour}
    write_page("frames.html", path, inputs, title="Semantic roles", **values)


def _colour(stretch: Stretch) -> str:
    if stretch.is_predicate:
        return "#ffd75e"
    return f"hsl({80 + zlib.crc32(stretch.label.encode()) % 270}, 70%, 86%)"
