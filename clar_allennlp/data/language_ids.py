"""Word, lemma and tag ids that keep languages apart, so that English `die` is not German `die`."""

from allennlp.data import Token, TokenIndexer
from allennlp.data.token_indexers import SingleIdTokenIndexer


class LanguageToken(Token):
    __slots__ = ("language",)

    def __init__(self, text: str, lemma: str | None, tag: str | None, language: str) -> None:
        super().__init__(text, lemma_=lemma, tag_=tag)
        self.language = language


def vocabulary_key(language: str, value: str) -> str:
    return f"{language}:{value}"


@TokenIndexer.register("language_id")
class LanguageIdIndexer(SingleIdTokenIndexer):
    """AllenNLP's `single_id`, with its options, and with an entry of its own in each language."""

    def _get_feature_value(self, token: LanguageToken) -> str:
        return vocabulary_key(token.language, super()._get_feature_value(token))
