"""Including this module makes a fine-tuned encoder multiply in bf16 on a CPU, as on a GPU."""

import torch

from clar_allennlp.modules.word_encoder import WordEncoder

in_full_precision = WordEncoder.piece_states


def piece_states(encoder, *inputs):
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.is_grad_enabled()):
        return in_full_precision(encoder, *inputs)


WordEncoder.piece_states = piece_states
