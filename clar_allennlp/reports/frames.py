"""Shows labelled sentences to a reader, in a terminal or on a page."""

import re
import zlib
from collections.abc import Iterable

from clar_allennlp.corpus import Sentence
from clar_allennlp.decoding.stretches import Stretch, stretches
from clar_allennlp.files import StrPath

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a terminal would obey these


def format_for_terminal(sentence: Sentence) -> str:
    """Return the sentence, and under it each frame with a line for each of its arguments."""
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
    """Write one HTML page that highlights each frame. It never replaces one of `inputs`."""
    from clar_allennlp.reports.pages import write_page  # other outputs start without Jinja

    values = {"sentences": sentences, "stretches": stretches, "colour": _colour}
    write_page("frames.html", path, inputs, title="Semantic roles", **values)


def _colour(stretch: Stretch) -> str:
    if stretch.is_predicate:
        return "#ffd75e"
    return f"hsl({80 + zlib.crc32(stretch.label.encode()) % 270}, 70%, 86%)"
