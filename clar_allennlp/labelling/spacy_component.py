"""The spaCy component that fills `doc._.frames`. Importing this module adds that attribute."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, cast

from more_itertools import chunked
from spacy.tokens import Doc, Span, Token

from clar_allennlp.corpus import sentence_to_json
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.text.requests import Request, make_request
from clar_allennlp.text.segmentation import sentence_offsets

# The relations of Universal Dependencies 2, and those of version 1 that it dropped.
_UNIVERSAL_RELATION = re.compile(
    "(acl|advcl|advmod|amod|appos|aux|case|cc|ccomp|clf|compound|conj|cop|csubj|dep|det|discourse"
    "|dislocated|expl|fixed|flat|goeswith|iobj|list|mark|nmod|nsubj|nummod|obj|obl|orphan"
    "|parataxis|punct|reparandum|root|vocative|xcomp"
    "|auxpass|csubjpass|dobj|foreign|mwe|name|neg|nsubjpass|remnant)(:.*)?"
)


class RoleComponent:
    """
    Labels the sentences and words of a `Doc` as they are.

    # Parameters

    labeller : The loaded model.
    language : The language of the documents.
    """

    def __init__(self, labeller: Labeller, language: str) -> None:
        labeller.label_set(language).require_finder()
        self.labeller = labeller
        self.language = language

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Label `batch_size` documents at a time, with their sentences batched by length."""
        for batch in chunked(docs, batch_size):
            sentences = [_sentences(doc, self.language) for doc in batch]
            requests = (self._request(tokens) for own in sentences for tokens in own)
            answers = self.labeller.stream(requests)
            for doc, own in zip(batch, sentences, strict=True):
                doc._.frame_offsets = [
                    _in_characters(frame, tokens)
                    for tokens in own
                    for frame in sentence_to_json(next(answers).sentence)["frames"]
                ]
                yield doc

    def _request(self, tokens: list[Token]) -> Request:
        columns = {
            "lemmas": [token.lemma_ for token in tokens],
            "pos": [token.pos_ for token in tokens],
            "features": [str(token.morph) for token in tokens],
        }
        record: dict[str, Any] = {"words": [token.text for token in tokens]}
        record |= {
            name: [v or "_" for v in values] for name, values in columns.items() if any(values)
        }
        # A tree in another scheme, such as that of spaCy's English models, would mislead the model.
        relations = [token.dep_.lower() for token in tokens]
        if all(map(_UNIVERSAL_RELATION.fullmatch, relations)):
            record |= {"heads": _parents(tokens), "relations": relations}
        return make_request(record, self.language)


def _sentences(doc: Doc, language: str) -> list[list[Token]]:
    """Return each sentence's tokens without white space. A Doc may have no sentences set."""
    if doc.has_annotation("SENT_START"):
        starts = [sentence.start for sentence in doc.sents]
    else:
        characters = [token.idx for token in doc]
        starts = [
            bisect_left(characters, own[0][0]) for own in sentence_offsets(doc.text, language)
        ]
    spans = (doc[start:end] for start, end in pairwise([0, *starts[1:], len(doc)]))
    return list(filter(None, ([token for token in span if not token.is_space] for span in spans)))


def _parents(tokens: list[Token]) -> list[int]:
    """A word that hangs on white space gets its nearest ancestor that is a word."""
    positions = {token.i: position for position, token in enumerate(tokens)}
    return [next((positions[a.i] for a in t.ancestors if a.i in positions), -1) for t in tokens]


def _in_characters(frame: dict[str, Any], tokens: list[Token]) -> dict[str, Any]:
    """Character offsets can be serialised, and stay true when tokens are merged or split."""

    def offsets(first: int, last: int) -> list[int]:
        return [tokens[first].idx, tokens[last].idx + len(tokens[last])]

    arguments = [
        a | {"head": offsets(a["head"], a["head"]), "span": offsets(*a["span"])}
        for a in frame["arguments"]
    ]
    predicate = offsets(frame["predicate"], frame["predicate"])
    return frame | {"predicate": predicate, "arguments": arguments}


def frames_of(doc: Doc) -> list[dict[str, Any]]:
    """
    Return the frames that the component found, with the keys of the predictor's JSON. `predicate`
    and `head` are tokens, and `span` is a span. The Doc itself stores only character offsets.
    """

    def span(offsets: list[int], label: str = "") -> Span:
        start, end = offsets
        return cast(Span, doc.char_span(start, end, label, alignment_mode="expand"))

    def argument(stored: dict[str, Any]) -> dict[str, Any]:
        return stored | {
            "head": span(stored["head"])[0],
            "span": span(stored["span"], stored["role"]),
        }

    return [
        frame
        | {
            "predicate": span(frame["predicate"])[0],
            "arguments": [*map(argument, frame["arguments"])],
        }
        for frame in doc._.frame_offsets or []
    ]


Doc.set_extension("frame_offsets", default=None, force=True)
Doc.set_extension("frames", getter=frames_of, force=True)
