"""Adds a language to a trained archive, from a few labelled sentences in the user's own roles."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy
from tqdm import tqdm

from clar_allennlp.compat.devices import choose_device
from clar_allennlp.corpus import Frame, Sentence, read_corpus, write_corpus
from clar_allennlp.corpus.label_pairs import read_label_pairs
from clar_allennlp.files import StrPath, UserError, atomic_output
from clar_allennlp.files.scratch import scratch_folder
from clar_allennlp.scoring import Scorer
from clar_allennlp.scoring.bootstrap import resampled_f1

if TYPE_CHECKING:  # AllenNLP is slow to import, and mistakes in the arguments should show first
    from clar_allennlp.training.adapting_run import AdaptingRun

_Answers = Iterable[tuple[list[Frame], list[Frame]]]  # each sentence's gold and predicted frames


@dataclass
class Adaptation:
    """
    What `adapt` found.

    # Parameters

    source : The archive's label set that the new roles were paired with.
    pairs : The source's role for each of the user's roles that has a pair.
    untaught : The roles of the user's own pairs that no sentence has.
    score : The scores on `dev`, or over the held-out folds, with predicates given; else None.
    interval : The 95% bootstrap interval of that argument F1, over the sentences.
    """

    source: str
    pairs: dict[str, str]
    untaught: list[str] = field(default_factory=list)
    score: Scorer | None = None
    interval: tuple[float, float] | None = None


def adapt(
    archive: StrPath,
    train: StrPath,
    *,
    language: str,
    output: StrPath,
    treebank: StrPath | None = None,
    dev: StrPath | None = None,
    folds: int | None = None,
    pairs: StrPath | Mapping[str, str] | None = None,
    labels: str | None = None,
    encoding: str = "utf-8",
    device: str | None = None,
    seed: int = 1,
) -> Adaptation:
    """
    Writes a copy of an archive that also labels `language`, in the roles of the file `train`.

    The language gets its own copy of the trained layers, so the archive's other languages label
    exactly as before. If the archive has the language already, it is learnt anew from `train`.

    # Parameters

    archive : A `model.tar.gz`, the folder of a finished run, or "pretrained".
    train : A corpus with labelled sentences. Those that nobody annotated are left out.
    language : The name of the language, and of its label set.
    output : The new archive. It appears whole or not at all.
    treebank : Sentences with trees, which teach the language's syntax.
    dev : Labelled sentences that pick the best epoch, and are scored.
    folds : In place of `dev`, scores `train` by cross-validation with so many more trainings.
    pairs : The pairs that the user knows, from her role to the source's, or a file of them.
    labels : The archive's label set to pair with. By default, the one with most predicates.
    encoding : The encoding of the files.
    device : "cpu" or "cuda:N". By default, a GPU if one works.
    seed : The seed of training.
    """
    if folds is not None and (dev is not None or folds < 2):
        raise UserError("--folds is at least 2, and goes in place of --dev")
    if not str(output).endswith(".tar.gz"):
        raise UserError(f"{output}: the output is an archive, so its name must end in .tar.gz")
    files = {"train": train, "treebank": treebank, "dev": dev}
    if "-" in files.values():
        raise UserError("`clar adapt` reads its files more than once, so not from standard input")
    corpus = {key: str(path) for key, path in files.items() if path} | {"encoding": encoding}
    sentences = [s for s in read_corpus(train, encoding=encoding) if s.annotated]
    if folds is not None and folds > sum(any(f.arguments for f in s.frames) for s in sentences):
        raise UserError(f"{train} has too few sentences with an argument for {folds} folds")
    known = read_label_pairs(pairs, encoding=encoding) if pairs else {}
    given = known if isinstance(pairs, Mapping | None) else str(pairs)  # so errors name its lines
    inputs = [archive, *files.values(), None if isinstance(pairs, Mapping) else pairs]

    from allennlp.models import archival

    from clar_allennlp.data.archive_guards import archive_files
    from clar_allennlp.data.stored_encoders import BUNDLED_ENCODER
    from clar_allennlp.inference.beside_gold import beside_gold
    from clar_allennlp.training.adapting_run import AdaptingRun

    with (
        atomic_output(output, "wb", inputs=inputs) as file,
        archive_files(archive) as unpacked,
        scratch_folder() as scratch,
    ):
        run = AdaptingRun(unpacked, language, labels, given, choose_device(device), seed)
        if folds is not None and run.shared_trunk_saw_language:
            raise UserError(
                f"{archive} was trained on {language}, so --folds would score sentences that it "
                "may have seen: use --dev, or adapt an archive without the language"
            )
        labeller = run.train(corpus, scratch / "run")
        result = Adaptation(str(run.source), _found_pairs(scratch / "run", language))
        taught = {a.role for s in sentences for frame in s.frames for a in frame.arguments}
        result.untaught = [role for role in known if role not in taught]
        if dev is not None:
            _add_score(
                result, beside_gold(labeller, language, {"path": str(dev), "encoding": encoding})
            )
        del labeller  # its encoder would stay in memory beside each fold's
        if folds is not None:
            _add_score(result, _cross_validated(run, corpus, sentences, folds, scratch))
        packed = archival.archive_model(scratch / "run", include_in_archive=[BUNDLED_ENCODER])
        file.write(Path(packed).read_bytes())
    return result


def _found_pairs(run: Path, language: str) -> dict[str, str]:
    from clar_allennlp.clar.record import Record

    record = Record.read(run)
    links = [link for link in (record.links if record else []) if link["target"] == language]
    found: dict[str, str] = {}
    for pair in (pair for link in links for pair in link["pairs"]):  # the closest comes first
        found.setdefault(pair["target"], pair["source"])
    return found


def _cross_validated(
    run: "AdaptingRun", corpus: dict[str, Any], sentences: list[Sentence], folds: int, scratch: Path
) -> Iterator[tuple[list[Frame], list[Frame]]]:
    """Labels each sentence by a model that was trained on the other folds."""
    from clar_allennlp.inference.beside_gold import beside_gold

    # Dealt in turn, so that each fold gets its share of the sentences that have an argument.
    dealt = sorted(sentences, key=lambda s: not any(frame.arguments for frame in s.frames))
    for fold in tqdm(range(folds), desc="folds", disable=None):
        train, held_out = (scratch / f"{name}-{fold}.jsonl" for name in ("train", "held-out"))
        write_corpus((s for index, s in enumerate(dealt) if index % folds != fold), train)
        write_corpus(dealt[fold::folds], held_out)
        own = corpus | {"train": {"path": str(train), "encoding": "utf-8"}}
        file = {"path": str(held_out), "teaches": ["senses"]}  # so it may lack arguments
        yield from beside_gold(run.train(own, scratch / f"fold-{fold}"), run.language, file)


def _add_score(result: Adaptation, answers: _Answers) -> None:
    result.score, counts = Scorer(), []
    for gold, predicted in answers:
        own = Scorer()
        own.add(gold, predicted)
        result.score.update(own)
        counts.append(astuple(own.arguments))
    low, high = numpy.quantile(resampled_f1(numpy.array(counts), seed=0), [0.025, 0.975])
    result.interval = float(low), float(high)
