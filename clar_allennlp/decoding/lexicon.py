"""The predicates seen in training: which senses a lemma has, and which lemma a form has."""

import os.path
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

_LONGEST_ENDING = 6
_SHORTEST_STEM = 2

Rewrite = tuple[int, str]  # cut so many letters from a form, and add these


def sense_ending(sense: str) -> str:
    """Returns `.01` for `go.01`, and nothing for a sense without a dot, as in Czech."""
    _, dot, ending = sense.rpartition(".")
    return dot + ending if dot else ""


class Lexicon:
    """
    Knows the predicates of a training corpus, and numbers their lemmas, senses and endings.

    # Parameters

    entries : Each predicate's lower-case form, its lemma and its sense, the most frequent first.
    """

    def __init__(self, entries: Iterable[tuple[str, ...]]) -> None:
        self.entries = list(entries)
        self._senses: dict[str, dict[str, None]] = defaultdict(dict)
        self._lemmas: dict[str, dict[str, None]] = defaultdict(dict)
        for form, lemma, sense in self.entries:
            self._senses[lemma.lower()][sense] = None
            self._lemmas[form][lemma] = None
        self.lemma_ids = {lemma: index for index, lemma in enumerate(sorted(self._senses))}
        self.senses = sorted({sense for senses in self._senses.values() for sense in senses})
        self.endings = sorted({sense_ending(sense) for sense in self.senses}) or [""]
        ending_ids = {ending: index for index, ending in enumerate(self.endings)}
        # Each sense's own id, and that of its ending.
        self.sense_ids = {
            sense: (index, ending_ids[sense_ending(sense)])
            for index, sense in enumerate(self.senses)
        }

    def senses_of(self, lemmas: Iterable[str]) -> list[str]:
        """Returns the senses that any of the lemmas had, each of them once."""
        found = (sense for lemma in lemmas for sense in self._senses.get(lemma.lower(), ()))
        return list(dict.fromkeys(found))

    def lemmas_of(self, form: str) -> list[str]:
        """Returns the lemmas that the form was seen with, or else one guess."""
        form = form.lower()
        return list(self._lemmas[form]) if form in self._lemmas else [self._guess_lemma(form)]

    def lemma_id(self, lemma: str | None) -> int:
        """Returns a lemma's id. All unseen lemmas, and None, share the last one."""
        unseen = len(self.lemma_ids)
        return unseen if lemma is None else self.lemma_ids.get(lemma.lower(), unseen)

    def _guess_lemma(self, form: str) -> str:
        """Rewrites the form as forms with the same ending were, preferring a known lemma."""
        guesses = [
            form[: len(form) - cut] + added
            for length in range(min(len(form), _LONGEST_ENDING), -1, -1)
            for (cut, added), _ in self._rewrites.get(form[len(form) - length :], ())
            if len(form) - cut >= _SHORTEST_STEM
        ]
        return next((lemma for lemma in guesses if lemma in self._senses), [*guesses, form][0])

    @cached_property
    def _rewrites(self) -> dict[str, list[tuple[Rewrite, int]]]:
        """Maps each ending of a form to its three commonest rewrites, with their counts."""
        counts: dict[str, Counter[Rewrite]] = defaultdict(Counter)
        for form, lemmas in self._lemmas.items():
            for lemma in lemmas:
                stem = len(os.path.commonprefix([form, lemma.lower()]))
                cut = len(form) - stem
                if stem >= _SHORTEST_STEM:  # `went` says nothing about other verbs
                    for length in range(cut, min(len(form), _LONGEST_ENDING) + 1):
                        counts[form[len(form) - length :]][cut, lemma.lower()[stem:]] += 1
        return {ending: rewrites.most_common(3) for ending, rewrites in counts.items()}
