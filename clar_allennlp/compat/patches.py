"""
One patch for each AllenNLP module that needs it, run around that module's import.

These reach every project in the environment. So they hold only what AllenNLP needs to import and
run, and the default of `-s`, which is parsed before any plugin is included.
"""

import argparse
import functools
import importlib
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, cast

Patch = Callable[[Any], Iterator[None]]
_PATCHES: dict[str, Callable[[Any], AbstractContextManager[None]]] = {}


def _around(module_name: str) -> Callable[[Patch], None]:
    """The code before the patch's `yield` runs before the module's own, and the rest after."""

    def register(patch: Patch) -> None:
        _PATCHES[module_name] = contextmanager(patch)

    return register


class _PatchingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with _PATCHES[module.__name__](module):
            super().exec_module(module)


def patched_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """Returns a spec that loads the module inside its patch, or None if it has no patch."""
    spec = PathFinder.find_spec(name, path) if name in _PATCHES else None
    if spec is not None and spec.origin is not None:
        spec.loader = _PatchingLoader(name, spec.origin)
    return spec


@contextmanager
def _hiding(**which: Any) -> Iterator[None]:
    """Unlike `catch_warnings`, this keeps the filters that the block's own imports add."""
    before = list(warnings.filters)
    warnings.filterwarnings("ignore", **which)
    added = warnings.filters[0]
    try:
        yield
    finally:
        if added not in before:
            with suppress(ValueError):
                cast(list[Any], warnings.filters).remove(added)


@_around("allennlp.version")
def _hide_old_escapes_in_allennlps_source(module: Any) -> Iterator[None]:
    paths = r".*[/\\](allennlp|allennlp_models)[/\\]"
    warnings.filterwarnings("ignore", category=SyntaxWarning, module=paths)
    yield


@_around("allennlp.common.file_utils")
def _import_cloud_storage_quietly(module: Any) -> Iterator[None]:
    with _hiding(category=FutureWarning, module=r"google\."):
        yield


@_around("allennlp.common.push_to_hf")
def _restore_hub_names(module: Any) -> Iterator[None]:
    hub: Any = importlib.import_module("huggingface_hub")

    def repository(*args: Any, **kwargs: Any) -> None:
        raise RuntimeError("`allennlp push-to-hf` needs huggingface_hub<1. Use `hf upload`.")

    if not hasattr(hub, "HfFolder"):
        hub.HfFolder = SimpleNamespace(get_token=hub.get_token)
    if not hasattr(hub, "Repository"):
        hub.Repository = repository
    yield


@_around("allennlp.training.optimizers")
def _restore_adamw(module: Any) -> Iterator[None]:
    import torch

    class AdamW(torch.optim.AdamW):
        def __init__(self, *args: Any, correct_bias: bool = True, **kwargs: Any) -> None:
            if not correct_bias:
                warnings.warn("transformers 5 has no `correct_bias: false`: ignored.", stacklevel=2)
            super().__init__(*args, **kwargs)

    # transformers replaces its module object while it loads lazily, so let that happen first.
    importlib.import_module("transformers.modeling_utils")
    transformers: Any = sys.modules["transformers"]
    if not hasattr(transformers, "AdamW"):
        transformers.AdamW = AdamW
    yield


@_around("allennlp.common.cached_transformers")
def _restore_tokenizer_calls(module: Any) -> Iterator[None]:
    yield
    from clar_allennlp.compat.encoders import special_tokens

    base: Any = importlib.import_module("transformers").PreTrainedTokenizerBase
    if hasattr(base, "encode_plus"):
        return
    base.encode_plus = base.batch_encode_plus = lambda self, *args, **kwargs: self(*args, **kwargs)

    def with_special_tokens(self: Any, ids: list[int]) -> list[int]:
        prefix, suffix = special_tokens(self)
        return prefix + ids + suffix

    base.build_inputs_with_special_tokens = with_special_tokens
    get_tokenizer = module.get_tokenizer

    def without_special_tokens_option(model_name: str, **kwargs: Any) -> Any:
        # AllenNLP repeats the option at each call, which is where it takes effect.
        kwargs.pop("add_special_tokens", None)
        return get_tokenizer(model_name, **kwargs)

    module.get_tokenizer = without_special_tokens_option


@_around("allennlp_models.structured_prediction.dataset_readers.srl")
def _restore_wordpiece_tokenizer(module: Any) -> Iterator[None]:
    yield
    construct = module.SrlReader.__init__

    @functools.wraps(construct)
    def with_old_tokenizer(self: Any, *args: Any, **kwargs: Any) -> None:
        construct(self, *args, **kwargs)
        if hasattr(self.bert_tokenizer, "backend_tokenizer"):
            model = self.bert_tokenizer.backend_tokenizer.model
            pieces = SimpleNamespace(tokenize=lambda word: [p.value for p in model.tokenize(word)])
            # The reader asks for `vocab` at every piece, and transformers 5 builds it each time.
            vocab = self.bert_tokenizer.vocab
            self.bert_tokenizer = SimpleNamespace(wordpiece_tokenizer=pieces, vocab=vocab)

    module.SrlReader.__init__ = with_old_tokenizer


@_around("allennlp_models.rc.tools.narrativeqa")
def _download_nothing_at_import(module: Any) -> Iterator[None]:
    from unittest import mock

    with mock.patch("nltk.download"), _hiding(message="pkg_resources is deprecated"):
        yield


@_around("allennlp.commands.train")
def _default_the_run_folder(module: Any) -> Iterator[None]:
    yield
    add_subparser = module.Train.add_subparser

    def with_default(self: Any, parsers: Any) -> argparse.ArgumentParser:
        parser = add_subparser(self, parsers)
        option = parser._option_string_actions["-s"]
        option.required = False
        option.help += "; with --include-package clar_allennlp, runs/<config name> by default"

        def train(args: argparse.Namespace) -> None:
            if args.serialization_dir is None:
                if "clar_allennlp" not in args.include_package:
                    parser.error("the following arguments are required: -s/--serialization-dir")
                args.serialization_dir = str(Path("runs", Path(args.param_path).stem))
            module.train_model_from_args(args)

        parser.set_defaults(func=train)
        return parser

    module.Train.add_subparser = with_default


@_around("allennlp.models.archival")
def _notice_this_packages_archives(module: Any) -> Iterator[None]:
    yield
    from clar_allennlp.compat.own_archives import watch_for_own_archives

    watch_for_own_archives(module)
