"""A shared encoder with role and sense heads for each language (Mulcaire et al., 2018)."""

from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.common.util import is_distributed
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn.util import get_text_field_mask
from more_itertools import map_reduce

from clar_allennlp.corpus import Sentence, sentence_to_json
from clar_allennlp.data import namespaces
from clar_allennlp.decoding.example import Example
from clar_allennlp.decoding.frames import label_batch
from clar_allennlp.decoding.given_syntax import GivenSyntax
from clar_allennlp.decoding.label_set import NULL_ROLE, LabelSet, choose_label_set
from clar_allennlp.decoding.scores import FrameQuery, FrameScores, WordScores
from clar_allennlp.files import check_format_version
from clar_allennlp.models.archive_start import ArchiveStart
from clar_allennlp.models.layers import Layers
from clar_allennlp.models.losses import Losses
from clar_allennlp.models.metric import SemanticScore
from clar_allennlp.modules.network import Network, Trunk
from clar_allennlp.modules.normaliser import Normaliser
from clar_allennlp.modules.predicate_finder import PredicateFinder
from clar_allennlp.modules.role_decoders import RoleDecoder
from clar_allennlp.modules.role_encoders import EncodedWords, RoleEncoder
from clar_allennlp.modules.scarcity_noise import ScarcityNoise
from clar_allennlp.modules.syntax import Syntax
from clar_allennlp.modules.tree_input import TreeInput

FORMAT_VERSION = 2  # of archives and checkpoints; it only adds to version 1


@Model.register("polyglot_srl")
class PolyglotSrl(Model):
    """
    Labels predicates with their senses and roles, in the label sets of several languages.

    An embedder gives each word a vector. A `Trunk`, which the languages share, encodes the
    sentence and then each predicate. Each language's `LanguageHeads` score the result. The role
    head of `en` is the module `heads.en_heads.roles`, and its labels are the namespace
    `en_role_labels`. A target may have a trunk of its own, if the vocabulary says so.

    # Parameters

    vocab : Each language that has role labels in it gets heads.
    embedder : Turns the reader's tokens into word vectors.
    role_encoder : Runs once for each predicate.
    sentence_encoder : Runs once for a sentence, before the role encoder.
    syntax : Learns the corpus's trees, where it has any, for spans and the role encoder.
    tree_input : Reads the input's trees, tags and features, where it has them. It needs `syntax`.
    normaliser : Standardises the embedder's vectors.
    predicate_finder : Built for each language. Without one, predicates must be given.
    decoder : Built for each language. By default, each word takes its likeliest label.
    noise : Extra dropout on the word vectors of languages with few labelled sentences.
    dropout : The dropout on the embedder's vectors and on the sentence encoder's.
    sense_weight, predicate_weight : The weights of those losses, beside 1 for roles. Each loss is
        a mean over its items.
    default_labels : The label set for text in a language that the model never saw. Without it,
        such text is refused until the user names a label set.
    initializer : Starts training from the weights of an archive. Loading ignores it.
    """

    default_predictor = "polyglot_srl"
    shared_trunk: Trunk

    def __init__(
        self,
        vocab: Vocabulary,
        embedder: TextFieldEmbedder,
        role_encoder: Lazy[RoleEncoder],
        sentence_encoder: Optional[Lazy[Seq2SeqEncoder]] = None,
        syntax: Optional[Lazy[Syntax]] = None,
        tree_input: Optional[Lazy[TreeInput]] = None,
        normaliser: Optional[Lazy[Normaliser]] = None,
        predicate_finder: Optional[Lazy[PredicateFinder]] = None,
        decoder: Optional[Lazy[RoleDecoder]] = None,
        noise: Optional[ScarcityNoise] = None,
        dropout: float = 0.0,
        sense_weight: float = 1.0,
        predicate_weight: float = 1.0,
        default_labels: Optional[str] = None,
        initializer: Optional[ArchiveStart] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedder = embedder
        self.default_labels = default_labels
        self._loss_weights = sense_weight, predicate_weight
        self._layers = Layers(
            embedder.get_output_dim(),
            normaliser,
            noise,
            dropout,
            sentence_encoder,
            syntax,
            tree_input,
            role_encoder,
            predicate_finder,
            decoder or Lazy(RoleDecoder),
        )
        trunk = self._layers.trunk(*self._syntax_labels(None))
        for name, part in trunk.named_children():  # under the names that stored weights have
            self.add_module(name, part)
        self.__dict__["shared_trunk"] = trunk  # or its parts would be registered twice
        self.heads, self.own_trunks = torch.nn.ModuleDict(), torch.nn.ModuleDict()
        self._labels: dict[str, LabelSet] = {}
        self._untaught: dict[str, list[str]] = {}
        self.networks: dict[str, Network] = {}  # each joins a trunk and heads from above
        adapted = namespaces.labels_in(vocab, namespaces.ADAPTED)
        for labels in namespaces.label_sets_in(vocab):
            self.add_language(labels, own_trunk=labels.name in adapted)
        self.register_buffer("format_version", torch.tensor(FORMAT_VERSION))
        self._register_load_state_dict_pre_hook(_check_format_version)
        self.initializer = initializer
        if initializer is not None:
            initializer(self)

    def add_language(self, labels: LabelSet, own_trunk: bool = False) -> None:
        """
        Gives the model a label set with untrained heads, and perhaps an untrained trunk of its
        own. No other language changes.
        """
        name, trunk = labels.name, self.shared_trunk
        relations, tags = self._syntax_labels(name if own_trunk else None)
        if own_trunk:
            trunk = self.own_trunks[f"{name}_trunk"] = self._layers.trunk(relations, tags, True)
        # A bare code can't be the key: Tongan's `to` is a method of every module.
        heads = self.heads[f"{name}_heads"] = self._layers.heads(trunk, labels)
        self.networks[name] = Network(trunk, heads)
        self._labels[name] = replace(labels, relations=relations, tags=tags)
        self._untaught[name] = namespaces.labels_in(self.vocab, namespaces.untaught_namespace(name))
        self._score = SemanticScore({name: own.roles for name, own in self._labels.items()})

    def start_language(self, name: str, source: str | None = None) -> None:
        """Starts a language's own trunk from the shared one, and its heads from a source's."""
        network = self.networks[name]
        if network.trunk is not self.shared_trunk:
            network.trunk.start_from(self.shared_trunk)
        if source is not None:
            nulls = (self._labels[own].roles.index(NULL_ROLE) for own in (name, source))
            network.heads.start_from(self.networks[source].heads, *nulls)

    def _syntax_labels(self, owner: str | None) -> tuple[list[str], list[str] | None]:
        """Returns the relations and any tags of one language's own trunk, or of the shared one."""

        def labels(shared: str) -> list[str]:
            name = shared if owner is None else namespaces.own_namespace(owner, shared)
            return namespaces.labels_in(self.vocab, name)

        if self._layers.tree_input is None:
            return labels(namespaces.RELATIONS), None
        return labels(namespaces.TREE_RELATIONS), labels(namespaces.TREE_TAGS)

    @property
    def languages(self) -> list[str]:
        """The names of the model's label sets, in order."""
        return sorted(self._labels)

    def label_set(self, name: str) -> LabelSet:
        """Returns a language's labels, with the decoding rules that training has found so far."""
        labels = self._labels_named(name)
        syntax, heads = self.networks[name].trunk.syntax, self.networks[name].heads
        return replace(
            labels,
            finds_predicates=heads.finder is not None,
            predicts_trees=syntax is not None and bool(syntax.saw_trees),
            single_roles=tuple(heads.decoder().nonzero().flatten().tolist()),
            recall_bias=heads.decoder.recall_bias,
        )

    def forward(self, tokens: TextFieldTensors, examples: list[Example]) -> dict[str, Any]:
        """
        Scores a batch, and gives its loss or its frames. It may mix label sets.

        # Parameters

        tokens : The ids of the words, from the reader's token indexers.
        examples : The same sentences, with what each can teach.

        # Returns

        A dictionary with `loss` if any example teaches something and, except in training,
        `sentences`: a copy of each example's sentence with the predicted frames.
        """
        all_vectors, all_masks = self.embedder(tokens), get_text_field_mask(tokens)
        losses = []
        answers: dict[int, Sentence] = {}
        for name, rows in map_reduce(range(len(examples)), lambda i: examples[i].label_set).items():
            own, labels = [examples[row] for row in rows], self._labels_named(name)
            vectors, mask = all_vectors, all_masks
            if len(rows) < len(examples):
                vectors, mask = vectors[rows], mask[rows]
            network, given = self.networks[name], _given_syntax(labels, own, mask)
            words, scores = network.read_words(
                vectors, mask, given, torch.tensor(own[0].corpus_size)
            )
            if any(example.teaches for example in own):
                own_losses = Losses(network, labels, *self._loss_weights, self._untaught[name])
                share = len(rows) / len(examples)
                losses += [share * loss for loss in own_losses(own, words, scores)]
            if not self.training:
                answers.update(zip(rows, self._label(name, own, words, scores), strict=True))

        outputs: dict[str, Any] = {}
        if any(example.teaches for example in examples):
            total = sum(losses, all_vectors.new_zeros((), dtype=torch.float32))
            outputs["loss"] = self._reaching_every_parameter(total)
        if not self.training:
            outputs["sentences"] = [answers[row] for row in range(len(examples))]
        return outputs

    def _labels_named(self, name: str) -> LabelSet:
        return choose_label_set(self._labels, name, None, None, exactly=True)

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


def _given_syntax(
    labels: LabelSet, examples: list[Example], mask: torch.Tensor
) -> GivenSyntax | None:
    if labels.syntax is None:
        return None
    arrays = labels.syntax.given(examples, mask.size(1))
    return GivenSyntax(*(torch.from_numpy(array).to(mask.device) for array in arrays))


def _to_array(logits: torch.Tensor | None) -> Any:
    return None if logits is None else logits.detach().float().cpu().numpy()


def _check_format_version(state: dict[str, torch.Tensor], prefix: str, *_: Any) -> None:
    version = int(state.get(prefix + "format_version", FORMAT_VERSION))
    check_format_version("the file of weights", version, (1, FORMAT_VERSION))
