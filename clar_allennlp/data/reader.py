"""Reads a corpus for each of any number of languages."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Optional

from allennlp.data import DatasetReader, Instance, TokenIndexer
from allennlp.data.fields import TextField

from clar_allennlp.compat.fields import token_attribute
from clar_allennlp.corpus import Sentence
from clar_allennlp.data.corpus_files import corpus_files, local_path
from clar_allennlp.data.example_field import ExampleField
from clar_allennlp.data.language_ids import LanguageIdIndexer, LanguageToken
from clar_allennlp.decoding.example import Example, InputRules
from clar_allennlp.files import CorpusError, UserError

logger = logging.getLogger(__name__)


@DatasetReader.register("conll2009_polyglot")
class PolyglotReader(DatasetReader):
    """
    Reads corpora in any format of `clar_allennlp.corpus`, and gives an instance for each sentence.

    Its data path is described by `corpus_files`. An instance has the text field `tokens`, and an
    `Example` in the field `examples`.

    # Parameters

    token_indexers : How words become ids. By default, `language_id`.
    target : The language of a data path that names none, as in `allennlp evaluate ARCHIVE FILE`.
    gold_columns : Show the model LEMMA, POS, FEAT, HEAD and DEPREL. The shared task allows only
        their predicted twins, which are the default.
    notice : Logged as a warning when reading starts.
    """

    def __init__(
        self,
        token_indexers: Optional[dict[str, TokenIndexer]] = None,
        target: Optional[str] = None,
        gold_columns: bool = False,
        notice: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        self._token_indexers = token_indexers or {"tokens": LanguageIdIndexer()}
        self.target = target
        self._notice = notice
        needed = set(map(token_attribute, self._token_indexers.values()))
        self.rules = InputRules(gold_columns, "lemma_" in needed, "tag_" in needed)

    def _read(self, file_path: Any) -> Iterator[Instance]:
        if self._notice:
            logger.warning(self._notice)
            self._notice = None
        files = list(corpus_files(file_path, self.target))
        for _, file in files:  # so that a missing one shows before any is read
            local_path(file.path)
        sizes = Counter[tuple[str, bool]]()  # by language, and by whether they are trees alone
        corpora = []
        for language, file in files:
            corpora.append(file.read(sizes[language, file.is_treebank]))
            sizes[language, file.is_treebank] += len(corpora[-1])
        for (language, file), corpus in zip(files, corpora, strict=True):
            teaches, size = frozenset(file.teaches), sizes[language, False]
            for sentence in self.shard_iterable(corpus):
                if file.is_treebank:
                    sentence = replace(sentence, frames=[], annotated=True)
                try:
                    columns = self.rules.columns(sentence)
                except UserError as error:
                    raise CorpusError(file.path, sentence.line, str(error)) from None
                yield self.example_to_instance(
                    Example(language, language, sentence, columns, teaches, corpus_size=size)
                )

    def text_to_instance(self, language: str, sentence: Sentence) -> Instance:
        """Returns an instance that asks for the senses and roles of the sentence's frames."""
        columns = self.rules.columns(sentence)
        return self.example_to_instance(Example(language, language, sentence, columns))

    def example_to_instance(self, example: Example) -> Instance:
        """Returns the instance for an example. Its words are looked up as the label set's."""
        words, (lemmas, tags, *_) = example.sentence.words, example.columns
        blank = ["_"] * len(words)
        columns = zip(words, lemmas or blank, tags or blank, strict=True)
        tokens = [
            LanguageToken(word, lemma, tag, example.label_set) for word, lemma, tag in columns
        ]
        return Instance({"tokens": TextField(tokens), "examples": ExampleField(example)})

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["tokens"].token_indexers = self._token_indexers
