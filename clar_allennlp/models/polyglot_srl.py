"""A shared encoder with role and sense heads for each language (Mulcaire et al., 2018)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Optional, cast

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn.util import get_text_field_mask
from more_itertools import chunked, map_reduce

from clar_allennlp.corpus import Frame, Sentence, sentence_to_json
from clar_allennlp.corpus.spans import add_spans
from clar_allennlp.data.example import ROLE_NAMESPACE_SUFFIX, Example
from clar_allennlp.files import UserError
from clar_allennlp.models.language_heads import EncodedFrames, LanguageHeads
from clar_allennlp.models.metric import SemanticScore
from clar_allennlp.modules.predicate_finder import PredicateFinder, gold_kinds
from clar_allennlp.modules.role_decoders import RoleDecoder
from clar_allennlp.modules.role_encoders import EncodedWords, FramePlaces, RoleEncoder
from clar_allennlp.modules.scarcity_noise import ScarcityNoise
from clar_allennlp.modules.sense_head import Predicate
from clar_allennlp.modules.syntax import Syntax, tree_relations
from clar_allennlp.modules.word_loss import word_loss

FORMAT_VERSION = 1  # of archives and checkpoints
# Frames times words at once: this bounds the memory that a long sentence takes.
_TRAINING_CELLS, _PREDICTION_CELLS = 20_000, 4_000


@Model.register("polyglot_srl")
class PolyglotSrl(Model):
    """
    Its languages are those that have role labels in the vocabulary. The role head of `en` is the
    module `heads.en_heads.roles`, and its labels are the namespace `en_role_labels`.

    # Parameters

    sentence_encoder : Runs once for a sentence, before the role encoder runs for each predicate.
    syntax : Learns the corpus's trees, where it has any, for spans and the role encoder.
    predicate_finder : Without one, predicates must be given.
    sense_weight, predicate_weight : The weights of those losses, beside 1 for roles. Each loss is
        a mean over its items.
    """

    default_predictor = "polyglot_srl"

    def __init__(
        self,
        vocab: Vocabulary,
        embedder: TextFieldEmbedder,
        role_encoder: Lazy[RoleEncoder],
        sentence_encoder: Optional[Lazy[Seq2SeqEncoder]] = None,
        syntax: Optional[Lazy[Syntax]] = None,
        predicate_finder: Optional[Lazy[PredicateFinder]] = None,
        decoder: Optional[Lazy[RoleDecoder]] = None,
        noise: Optional[ScarcityNoise] = None,
        dropout: float = 0.0,
        sense_weight: float = 1.0,
        predicate_weight: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.languages = sorted(
            namespace.removesuffix(ROLE_NAMESPACE_SUFFIX)
            for namespace in vocab.get_namespaces()
            if namespace.endswith(ROLE_NAMESPACE_SUFFIX)
        )
        self.embedder = embedder
        self.noise = noise
        self.dropout = InputVariationalDropout(dropout)
        width = lexical_dim = embedder.get_output_dim()
        self.sentence_encoder = sentence_encoder and sentence_encoder.construct(
            input_size=width, input_dim=width
        )
        if self.sentence_encoder is not None:
            width = self.sentence_encoder.get_output_dim()
            lexical_dim += width
        self.syntax = syntax and syntax.construct(vocab=vocab, input_dim=width)
        self.role_encoder = role_encoder.construct(input_dim=width, lexical_dim=lexical_dim)
        self.heads = torch.nn.ModuleDict()
        for language in self.languages:
            finder = predicate_finder and predicate_finder.construct(input_dim=lexical_dim)
            # A bare code can't be the key: Tongan's `to` is a method of every module.
            self.heads[f"{language}_heads"] = LanguageHeads(
                vocab, language, self.role_encoder, decoder or Lazy(RoleDecoder), finder
            )
        self._sense_weight = sense_weight
        self._predicate_weight = predicate_weight
        self._score = SemanticScore()
        self.unlabelled_loss: Callable[..., torch.Tensor] | None = None  # see `SelfTraining`
        self.register_buffer("format_version", torch.tensor(FORMAT_VERSION))
        self._register_load_state_dict_pre_hook(_check_format_version)

    def heads_of(self, language: str) -> LanguageHeads:
        if language not in self.languages:
            known = ", ".join(self.languages)
            raise UserError(f"this model doesn't know the language {language!r}; it knows {known}")
        return cast(LanguageHeads, self.heads[f"{language}_heads"])

    def forward(self, tokens: TextFieldTensors, examples: list[Example]) -> dict[str, Any]:
        """
        Returns `loss` if the examples are labelled and, except in training, `sentences`: each
        example's sentence with the predicted frames.
        """
        labelled = all(example.labelled for example in examples)
        if self.training and not labelled and self.unlabelled_loss is not None:
            return {"loss": self._reaching_every_parameter(self.unlabelled_loss(tokens, examples))}
        words, head_logits = self.encode(tokens, [example.corpus_size for example in examples])
        predicted: list[list[Frame]] = [[] for _ in examples]
        losses = [words.vectors.new_zeros((), dtype=torch.float32)]
        frame_count = sum(len(example.sentence.frames) for example in examples)
        cell_count = sum(len(e.sentence.frames) * len(e.sentence.words) for e in examples)
        by_language = map_reduce(range(len(examples)), lambda row: examples[row].language)
        for language, rows in by_language.items():
            heads = self.heads_of(language)
            if labelled and heads.finder is not None:
                kinds = [gold_kinds(examples[row].sentence) for row in rows]
                weight = self._predicate_weight * len(rows) / len(examples)
                losses.append(weight * word_loss(heads.finder(words.lexical[rows]), kinds))
            frames = heads.frames_to_label(words.lexical, examples, rows)
            for own_rows, encoded in self.encode_frames(heads, words, examples, frames):
                if labelled:
                    roles, senses = heads.losses(encoded)
                    losses.append(roles / cell_count + self._sense_weight * senses / frame_count)
                if not self.training:
                    for row, frame in zip(own_rows, heads.decode(encoded), strict=True):
                        predicted[row].append(frame)

        outputs: dict[str, Any] = {}
        if labelled:
            if self.syntax is not None:
                sentences = [example.sentence for example in examples]
                losses.append(self.syntax.loss(words.vectors, head_logits, sentences))
            outputs["loss"] = self._reaching_every_parameter(torch.stack(losses).sum())
        if not self.training:
            outputs["sentences"] = self._sentences(examples, predicted, head_logits)
        return outputs

    def encode(
        self, tokens: TextFieldTensors, corpus_sizes: list[int] | None = None
    ) -> tuple[EncodedWords, torch.Tensor | None]:
        """The part that all predicates share, and the logits of each word's head."""
        mask = get_text_field_mask(tokens)
        vectors = self.embedder(tokens)
        if self.noise is not None and corpus_sizes is not None:
            vectors = self.noise(vectors, mask, corpus_sizes)
        vectors = lexical = self.dropout(vectors)
        if self.sentence_encoder is not None:
            vectors = self.dropout(self.sentence_encoder(vectors, mask))
            lexical = torch.cat([vectors, lexical], dim=-1)
        if self.syntax is None:
            return EncodedWords(vectors, lexical, mask, []), None
        logits = self.syntax(vectors, mask)
        return EncodedWords(vectors, lexical, mask, tree_relations(logits, mask)), logits

    def encode_frames(
        self,
        heads: LanguageHeads,
        words: EncodedWords,
        examples: list[Example],
        frames: list[tuple[int, Frame]],
    ) -> Iterator[tuple[list[int], EncodedFrames]]:
        cells = _TRAINING_CELLS if self.training else _PREDICTION_CELLS
        for chunk in chunked(frames, max(cells // words.mask.size(1), 1)):
            rows = [row for row, _ in chunk]
            places = [rows, [frame.predicate for _, frame in chunk]]
            sentences, positions = torch.tensor(places, device=words.mask.device)
            part = words
            if not self.training:  # a batch for prediction is large, and its lengths differ
                longest = max(len(examples[row].sentence.words) for row in rows)
                part, sentences = words.cut(min(rows), max(rows), longest), sentences - min(rows)
            predicates = [
                Predicate(examples[row].sentence.words[position], examples[row].lemma(position))
                for row, position in zip(*places, strict=True)
            ]
            lemmas = heads.lemma_vectors(predicates)
            roles, senses = self.role_encoder(part, FramePlaces(sentences, positions, lemmas))
            own = [frame for _, frame in chunk]
            yield rows, EncodedFrames(own, predicates, roles, senses, part.mask[sentences])

    def _reaching_every_parameter(self, loss: torch.Tensor) -> torch.Tensor:
        """DDP needs a gradient for absent languages too, and any trainer needs some gradient."""
        if self.training and (is_distributed() or not loss.requires_grad):
            trained = (p for p in self.parameters() if p.requires_grad)
            return loss + 0.0 * sum(parameter.flatten()[0] for parameter in trained)
        return loss

    def _sentences(
        self, examples: list[Example], frames: list[list[Frame]], head_logits: torch.Tensor | None
    ) -> list[Sentence]:
        guesses = self.syntax.decode(head_logits) if self.syntax is not None else None
        sentences = []
        for row, (example, own) in enumerate(zip(examples, frames, strict=True)):
            given = example.sentence
            tree = given.heads or given.predicted_heads
            if tree is None and guesses:
                tree = guesses[row][: len(given.words)]
            add_spans(given.words, tree or [-1] * len(given.words), own)
            sentences.append(replace(given, frames=own, annotated=True, blind=False))
            if example.labelled:
                self._score(example.language, given.frames, own)
        return sentences

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        records = [sentence_to_json(sentence) for sentence in output_dict["sentences"]]
        return {key: [record[key] for record in records] for key in ("words", "frames")}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._score.get_metric(reset)


def _check_format_version(state: dict[str, torch.Tensor], prefix: str, *_: Any) -> None:
    version = int(state.get(prefix + "format_version", FORMAT_VERSION))
    if version != FORMAT_VERSION:
        raise ConfigurationError(
            f"These weights have format version {version}, and this release of clar_allennlp "
            f"reads version {FORMAT_VERSION}. Upgrade it."
        )
