"""The layers that belong to one language's labels."""

import torch

from clar_allennlp.modules.predicate_finder import PredicateFinder
from clar_allennlp.modules.role_decoders import RoleDecoder
from clar_allennlp.modules.sense_head import SenseHead

_START_SCALE = 0.3  # on the role rows that a target starts from, so that it is not yet sure
_LEMMA_DROPOUT = 0.25  # so that the model also learns to do without a known lemma


class LanguageHeads(torch.nn.Module):
    """
    Holds every weight whose shape depends on one language's roles or lexicon.

    # Parameters

    finder : Finds the predicates, in a model that can.
    roles : Gives a logit for each role label. CLAR pairs and ties the rows of this layer.
    decoder : Learns the constraints on a frame's roles.
    senses : Scores a predicate's senses.
    lemmas : The vectors of the predicates' lemmas, if the role encoder takes any. The last row
        is for unseen lemmas.
    """

    def __init__(
        self,
        finder: PredicateFinder | None,
        roles: torch.nn.Linear,
        decoder: RoleDecoder,
        senses: SenseHead,
        lemmas: torch.nn.Embedding | None,
    ) -> None:
        super().__init__()
        self.finder = finder
        self.roles = roles
        self.decoder = decoder
        self.senses = senses
        self.lemmas = lemmas

    @torch.no_grad()
    def start_from(self, source: "LanguageHeads", null: int, source_null: int) -> None:
        """
        Copies all that needs no pairs of labels: the finder, an unseen lemma's vector, and what
        tells an argument from any other word. For that, the row `null` of the role head starts
        from the source's row `source_null`, and each other row from the mean of its roles' rows.
        """
        shares = source.decoder.frequencies().to(source.roles.weight)
        shares[source_null] = 0
        shares /= shares.sum().clamp(min=1)
        for own, theirs in zip(self.roles.parameters(), source.roles.parameters(), strict=True):
            own[:] = _START_SCALE * shares @ theirs
            own[null] = _START_SCALE * theirs[source_null]
        if self.finder is not None and source.finder is not None:
            self.finder.load_state_dict(source.finder.state_dict())
        if self.lemmas is not None and source.lemmas is not None:
            self.lemmas.weight[:] = source.lemmas.weight[-1]

    def lemma_vectors(self, ids: torch.Tensor) -> torch.Tensor | None:
        """Looks up lemma ids of (frames,), and returns (frames, width) or, with no table, None."""
        if self.lemmas is None:
            return None
        if self.training:
            dropped = torch.rand(len(ids), device=ids.device) < _LEMMA_DROPOUT
            ids = ids.masked_fill(dropped, self.lemmas.num_embeddings - 1)
        return self.lemmas(ids)
