"""Learns from unlabelled sentences with a mean teacher (Tarvainen and Valpola, 2017)."""

from collections import Counter
from typing import Any

import torch
from allennlp.data import TextFieldTensors
from allennlp.training import GradientDescentTrainer, TrainerCallback
from allennlp.training.moving_average import ExponentialMovingAverage
from torch.nn.functional import cross_entropy

from clar_allennlp.compat.distributed import from_every_process
from clar_allennlp.corpus import Frame
from clar_allennlp.data.example import NULL_ROLE, Example, role_cells
from clar_allennlp.models.language_heads import LanguageHeads
from clar_allennlp.modules.role_encoders import EncodedWords


@TrainerCallback.register("self_training")
class SelfTraining(TrainerCallback):
    """
    Gives a `polyglot_srl` model a loss for batches of unlabelled sentences. A running average of
    its weights labels them without dropout, and the model must agree with dropout on.

    Left alone, the two drift to ever fewer or ever more arguments. So the teacher must find as
    many for each predicate as the language's labelled sentences have.

    # Parameters

    decay : Of the average, at each step from the epoch `first_epoch` (from 0).
    sharpness : A factor on the teacher's logits.
    head_weight : That of the same loss on syntactic heads.
    """

    def __init__(
        self,
        serialization_dir: str,
        first_epoch: int,
        decay: float = 0.994,
        sharpness: float = 2.0,
        head_weight: float = 0.15,
    ) -> None:
        super().__init__(serialization_dir)
        self._first_epoch = first_epoch
        self._decay = decay
        self._sharpness = sharpness
        self._head_weight = head_weight
        self._recovered: dict[str, torch.Tensor] = {}

    def on_start(self, trainer: GradientDescentTrainer, **kwargs: Any) -> None:
        self._model = trainer.model
        self._model.unlabelled_loss = self._loss
        self._start_teacher()
        # Not by `load_state_dict`, which would cut the average off from the model's parameters.
        for name, weights in self._recovered.items():
            self.state_dict()[name].copy_(weights)
        counts = Counter[tuple[str, str]]()
        for instance in trainer.data_loader.iter_instances():
            example = instance["examples"].metadata
            if example.predicates != "given":  # fail now, and not in a late epoch
                self._model.heads_of(example.language).require_finder()
            for frame in example.sentence.frames if example.labelled else []:
                counts[example.language, "frames"] += 1
                counts[example.language, "arguments"] += len(role_cells(frame))
        self._counts = sum(from_every_process(counts), Counter[tuple[str, str]]())

    def _start_teacher(self) -> None:
        trained = [(name, p) for name, p in self._model.named_parameters() if p.requires_grad]
        self._teacher = ExponentialMovingAverage(trained, self._decay)

    def on_batch(
        self,
        trainer: GradientDescentTrainer,
        inputs: Any,
        outputs: Any,
        metrics: Any,
        epoch: int,
        *args: Any,
        is_training: bool,
        **kwargs: Any,
    ) -> None:
        if is_training and epoch >= self._first_epoch:
            self._teacher.apply()

    def on_epoch(self, *args: Any, epoch: int, **kwargs: Any) -> None:
        if epoch + 1 == self._first_epoch:
            self._start_teacher()

    def _loss(self, tokens: TextFieldTensors, examples: list[Example]) -> torch.Tensor:
        """The batch has one language."""
        language = examples[0].language
        heads = self._model.heads_of(language)
        # Mixed precision keeps its casts of the weights, which must not outlive a swap.
        torch.clear_autocast_cache()
        self._teacher.assign_average_value()
        with torch.no_grad():
            words, taught_heads = self._model.eval().encode(tokens)
            frames = heads.frames_to_label(words.lexical, examples, list(range(len(examples))))
            taught_roles = self._role_logits(heads, words, examples, frames)
        self._teacher.restore()
        torch.clear_autocast_cache()

        words, own_heads = self._model.train().encode(tokens, [e.corpus_size for e in examples])
        loss = words.vectors.new_zeros((), dtype=torch.float32)
        if frames:
            rate = self._counts[language, "arguments"] / self._counts[language, "frames"]
            _keep_arguments(taught_roles, heads.label_ids[NULL_ROLE], round(rate * len(frames)))
            loss = self._agreement(self._role_logits(heads, words, examples, frames), taught_roles)
        if own_heads is not None and self._model.syntax.saw_trees:
            trees = self._agreement(own_heads[words.mask], taught_heads[words.mask])
            loss = loss + self._head_weight * trees
        return loss

    def _role_logits(
        self,
        heads: LanguageHeads,
        words: EncodedWords,
        examples: list[Example],
        frames: list[tuple[int, Frame]],
    ) -> torch.Tensor:
        """(the frames' words, labels)"""
        chunks = self._model.encode_frames(heads, words, examples, frames)
        logits = [heads.roles(encoded.roles[encoded.mask]).float() for _, encoded in chunks]
        return torch.cat(logits) if logits else torch.empty(0)

    def _agreement(self, logits: torch.Tensor, taught: torch.Tensor) -> torch.Tensor:
        return cross_entropy(logits, (self._sharpness * taught).softmax(-1))

    def state_dict(self) -> dict[str, Any]:
        return self._teacher.state_dict()["shadows"]

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._recovered = state_dict  # this comes before `on_start`


def _keep_arguments(logits: torch.Tensor, null: int, count: int) -> None:
    """Shifts the null label's logits so that about `count` words have a likelier role."""
    nothing = logits[:, null].clone()
    logits[:, null] = -1e4
    margins = logits.amax(-1) - nothing
    logits[:, null] = nothing + margins.topk(min(max(count, 1), len(margins))).values[-1]
