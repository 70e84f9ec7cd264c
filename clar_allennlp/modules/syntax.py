"""Learns the corpus's trees: they give spans, and they teach the encoder what roles depend on."""

import torch
from allennlp.common import Registrable
from allennlp.data import Vocabulary

from clar_allennlp.corpus import Sentence
from clar_allennlp.data.example import RELATION_NAMESPACE, main_relations
from clar_allennlp.modules.word_loss import IGNORED, word_loss

MAX_DISTANCE = 10
TREE_RELATIONS = 5


def distance_ids(positions: torch.Tensor, origins: torch.Tensor) -> torch.Tensor:
    """Signed distances as ids from 0 to 2 * MAX_DISTANCE."""
    return (positions - origins).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE


def tree_relations(logits: torch.Tensor, mask: torch.Tensor) -> list[torch.Tensor]:
    """At [b, i, j], how likely j is i's child, parent, sibling, grandchild, and aunt."""
    others = 1 - torch.eye(mask.size(1), device=mask.device)
    up = logits.detach().softmax(-1) * others * mask[..., None]
    down = up.transpose(1, 2).contiguous()
    siblings = up @ down
    return [down, up, siblings, down @ down, up @ siblings]


class Syntax(torch.nn.Module, Registrable):
    """Scores each word's head (after Dozat and Manning, 2017), and names its relation."""

    default_implementation = "bilinear"
    saw_trees: torch.Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        width: int = 96,
        head_weight: float = 1.0,
        relation_weight: float = 1.0,
    ) -> None:
        super().__init__()
        self.ends = torch.nn.Linear(input_dim, 2 * width)
        self.bilinear = torch.nn.Linear(width, width)
        self.by_distance = torch.nn.Linear(width, 2 * MAX_DISTANCE + 1)
        self._relation_ids: dict[str, int] = {}
        if RELATION_NAMESPACE in vocab.get_namespaces():
            self._relation_ids.update(vocab.get_token_to_index_vocabulary(RELATION_NAMESPACE))
        self.relations = torch.nn.Linear(input_dim, max(len(self._relation_ids), 1))
        self._head_weight, self._relation_weight = head_weight, relation_weight
        self.register_buffer("saw_trees", torch.tensor(False))

    def forward(self, words: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """(batch, words, input_dim) -> logits of (batch, dependent, head). A root heads itself."""
        dependents, heads = torch.nn.functional.gelu(self.ends(words)).chunk(2, dim=-1)
        positions = torch.arange(mask.size(1), device=mask.device)
        distances = distance_ids(positions, positions[:, None]).expand(len(mask), -1, -1)
        logits = self.bilinear(dependents) @ heads.transpose(1, 2)
        logits = logits + self.by_distance(dependents).gather(2, distances)
        return logits.float().masked_fill(~mask[:, None], -1e9)

    def loss(
        self, words: torch.Tensor, logits: torch.Tensor, sentences: list[Sentence]
    ) -> torch.Tensor:
        heads = [
            [word if head < 0 else head for word, head in enumerate(sentence.heads or [])]
            for sentence in sentences
        ]
        relations = [
            [self._relation_ids.get(name, IGNORED) for name in main_relations(sentence)]
            for sentence in sentences
        ]
        if self.training and any(heads):
            self.saw_trees.fill_(True)
        relation_loss = word_loss(self.relations(words), relations)
        return self._head_weight * word_loss(logits, heads) + self._relation_weight * relation_loss

    def decode(self, logits: torch.Tensor) -> list[list[int]] | None:
        """Each word's likeliest head, which may make cycles. None if there was nothing to learn."""
        if not self.saw_trees:
            return None
        heads = logits.argmax(-1)
        positions = torch.arange(heads.size(1), device=heads.device)
        return heads.masked_fill(heads == positions, -1).tolist()


Syntax.register("bilinear")(Syntax)
