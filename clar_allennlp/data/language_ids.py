"""Word, lemma and tag ids that keep languages apart, so that English `die` is not German `die`."""

from allennlp.data import Token, TokenIndexer
from allennlp.data.token_indexers import SingleIdTokenIndexer


class LanguageToken(Token):
    """A word with its lemma and its tag, which also knows the language that it is in."""

    __slots__ = ("language",)

    def __init__(self, text: str, lemma: str | None, tag: str | None, language: str) -> None:
        super().__init__(text, lemma_=lemma, tag_=tag)
        self.language = language


def vocabulary_key(language: str, value: str) -> str:
    """Returns the vocabulary's entry for a word, lemma or tag of one language."""
    return f"{language}:{value}"


@TokenIndexer.register("language_id")
class LanguageIdIndexer(SingleIdTokenIndexer):
    """
    Gives each word one id, as AllenNLP's `single_id` does, and takes the same parameters. The same
    string has another id in each language.
    """

    def _get_feature_value(self, token: LanguageToken) -> str:
        return vocabulary_key(token.language, super()._get_feature_value(token))
