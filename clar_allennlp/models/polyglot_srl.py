"""A shared encoder with role and sense heads for each language (Mulcaire et al., 2018)."""

from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.common.util import is_distributed
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn.util import get_text_field_mask
from more_itertools import map_reduce

from clar_allennlp.corpus import Sentence, sentence_to_json
from clar_allennlp.data.namespaces import RELATION_NAMESPACE, label_sets_in, labels_in
from clar_allennlp.decoding.example import Example
from clar_allennlp.decoding.frames import label_batch
from clar_allennlp.decoding.label_set import LabelSet, choose_label_set
from clar_allennlp.decoding.scores import FrameQuery, FrameScores, WordScores
from clar_allennlp.files import check_format_version
from clar_allennlp.models.losses import Losses
from clar_allennlp.models.metric import SemanticScore
from clar_allennlp.modules.language_heads import LanguageHeads
from clar_allennlp.modules.network import Network, Trunk
from clar_allennlp.modules.predicate_finder import PredicateFinder
from clar_allennlp.modules.role_decoders import RoleDecoder
from clar_allennlp.modules.role_encoders import EncodedWords, RoleEncoder
from clar_allennlp.modules.scarcity_noise import ScarcityNoise
from clar_allennlp.modules.sense_head import SenseHead
from clar_allennlp.modules.syntax import Syntax

FORMAT_VERSION = 1  # of archives and checkpoints


@Model.register("polyglot_srl")
class PolyglotSrl(Model):
    """
    Labels predicates with their senses and roles, in the label sets of several languages.

    An embedder gives each word a vector. A `Trunk`, which the languages share, encodes the
    sentence and then each predicate. Each language's `LanguageHeads` score the result. The role
    head of `en` is the module `heads.en_heads.roles`, and its labels are the namespace
    `en_role_labels`.

    # Parameters

    vocab : Each language that has role labels in it gets heads.
    embedder : Turns the reader's tokens into word vectors.
    role_encoder : Runs once for each predicate.
    sentence_encoder : Runs once for a sentence, before the role encoder.
    syntax : Learns the corpus's trees, where it has any, for spans and the role encoder.
    predicate_finder : Built for each language. Without one, predicates must be given.
    decoder : Built for each language. By default, each word takes its likeliest label.
    noise : Extra dropout on the word vectors of languages with few labelled sentences.
    dropout : The dropout on the embedder's vectors and on the sentence encoder's.
    sense_weight, predicate_weight : The weights of those losses, beside 1 for roles. Each loss is
        a mean over its items.
    default_labels : The label set for text in a language that the model never saw. Without it,
        such text is refused until the user names a label set.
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
        default_labels: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedder = embedder
        self.noise = noise
        self.default_labels = default_labels
        self._loss_weights = sense_weight, predicate_weight
        self._relations = labels_in(vocab, RELATION_NAMESPACE)

        self.dropout = InputVariationalDropout(dropout)
        width = self._lexical_dim = embedder.get_output_dim()
        self.sentence_encoder = sentence_encoder and sentence_encoder.construct(
            input_size=width, input_dim=width
        )
        if self.sentence_encoder is not None:
            width = self.sentence_encoder.get_output_dim()
            self._lexical_dim += width
        self.syntax = syntax and syntax.construct(input_dim=width, relations=len(self._relations))
        self.role_encoder = role_encoder.construct(input_dim=width, lexical_dim=self._lexical_dim)

        self.heads = torch.nn.ModuleDict()
        self._finder_and_decoder = predicate_finder, decoder or Lazy(RoleDecoder)
        self._labels: dict[str, LabelSet] = {}
        self.networks: dict[str, Network] = {}  # views of the modules above, and so no submodules
        for labels in label_sets_in(vocab):
            self.add_language(labels)
        self.register_buffer("format_version", torch.tensor(FORMAT_VERSION))
        self._register_load_state_dict_pre_hook(_check_format_version)

    def add_language(self, labels: LabelSet) -> None:
        """Gives the model a label set, with untrained heads. No other language changes."""
        finder, decoder = self._finder_and_decoder
        encoder, lexicon = self.role_encoder, labels.lexicon
        heads = LanguageHeads(
            finder and finder.construct(input_dim=self._lexical_dim),
            torch.nn.Linear(encoder.role_dim, len(labels.roles)),
            decoder.construct(labels=len(labels.roles)),
            SenseHead(encoder.sense_dim, len(lexicon.senses), len(lexicon.endings)),
            _lemma_table(len(lexicon.lemma_ids) + 1, encoder.lemma_dim),
        )
        # A bare code can't be the key: Tongan's `to` is a method of every module.
        self.heads[f"{labels.name}_heads"] = heads
        trunk = Trunk(self.dropout, self.sentence_encoder, self.syntax, self.role_encoder)
        self.networks[labels.name] = Network(trunk, heads)
        self._labels[labels.name] = labels
        self._score = SemanticScore({name: own.roles for name, own in self._labels.items()})

    @property
    def languages(self) -> list[str]:
        """The names of the model's label sets, in order."""
        return sorted(self._labels)

    def label_set(self, name: str) -> LabelSet:
        """Returns a language's labels, with the decoding rules that training has found so far."""
        labels = choose_label_set(self._labels, name, name, None)
        syntax, heads = self.networks[name].trunk.syntax, self.networks[name].heads
        return replace(
            labels,
            finds_predicates=heads.finder is not None,
            relations=self._relations if syntax is not None and syntax.saw_trees else None,
            single_roles=tuple(heads.decoder().nonzero().flatten().tolist()),
            recall_bias=heads.decoder.recall_bias,
        )

    def forward(self, tokens: TextFieldTensors, examples: list[Example]) -> dict[str, Any]:
        """
        # Parameters

        tokens : The ids of the words, from the reader's token indexers.
        examples : The same sentences, with what each can teach.

        # Returns

        A dictionary with `loss` if any example teaches something and, except in training,
        `sentences`: a copy of each example's sentence with the predicted frames.
        """
        all_vectors, all_masks = self.embedder(tokens), get_text_field_mask(tokens)
        losses, answers = [], {}
        for name, rows in map_reduce(range(len(examples)), lambda i: examples[i].label_set).items():
            own, network = [examples[row] for row in rows], self._network(name)
            vectors, mask = all_vectors, all_masks
            if len(rows) < len(examples):
                vectors, mask = vectors[rows], mask[rows]
            if self.noise is not None:
                vectors = self.noise(vectors, mask, torch.tensor(own[0].corpus_size))
            words, scores = network.read_words(vectors, mask)
            if any(example.teaches for example in own):
                share = len(rows) / len(examples)
                losses += [share * loss for loss in self._losses(name)(own, words, scores)]
            if not self.training:
                answers.update(zip(rows, self._label(name, own, words, scores), strict=True))

        outputs: dict[str, Any] = {}
        if any(example.teaches for example in examples):
            total = sum(losses, all_vectors.new_zeros((), dtype=torch.float32))
            outputs["loss"] = self._reaching_every_parameter(total)
        if not self.training:
            outputs["sentences"] = [answers[row] for row in range(len(examples))]
        return outputs

    def _network(self, name: str) -> Network:
        return self.networks[choose_label_set(self._labels, name, name, None).name]

    def _losses(self, name: str) -> Losses:
        relation_ids = {relation: index for index, relation in enumerate(self._relations)}
        return Losses(self.networks[name], self._labels[name], relation_ids, *self._loss_weights)

    @torch.no_grad()
    def _label(
        self, name: str, examples: list[Example], words: EncodedWords, scores: WordScores
    ) -> list[Sentence]:
        """Decodes a batch in one label set, and scores the examples that have gold roles."""

        def score_frames(query: FrameQuery) -> FrameScores:
            tensors = FrameQuery(*(torch.from_numpy(a).to(words.mask.device) for a in query))
            return FrameScores(*map(_to_array, self.networks[name].read_frames(words, tensors)))

        arrays = WordScores(*map(_to_array, scores))
        answers = label_batch(examples, self.label_set(name), arrays, score_frames)
        for example, answer in zip(examples, answers, strict=True):
            if "roles" in example.teaches:
                self._score(name, example.sentence.frames, answer.frames)
        return answers

    def _reaching_every_parameter(self, loss: torch.Tensor) -> torch.Tensor:
        """DDP needs a gradient for absent languages too, and any trainer needs some gradient."""
        if self.training and (is_distributed() or not loss.requires_grad):
            trained = (p for p in self.parameters() if p.requires_grad)
            return loss + 0.0 * sum(parameter.flatten()[0] for parameter in trained)
        return loss

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        records = [sentence_to_json(sentence) for sentence in output_dict["sentences"]]
        return {key: [record[key] for record in records] for key in ("words", "frames")}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._score.get_metric(reset)


def _lemma_table(lemmas: int, width: int) -> torch.nn.Embedding | None:
    if not width:
        return None
    table = torch.nn.Embedding(lemmas, width)
    torch.nn.init.zeros_(table.weight)
    return table


def _to_array(logits: torch.Tensor | None) -> Any:
    return None if logits is None else logits.detach().float().cpu().numpy()


def _check_format_version(state: dict[str, torch.Tensor], prefix: str, *_: Any) -> None:
    version = int(state.get(prefix + "format_version", FORMAT_VERSION))
    check_format_version("the file of weights", version, FORMAT_VERSION)
