"""
Labelling speed against the bare encoder and allennlp-models' srl_bert, in one run.

    python benchmarks/labelling_speed.py runs/en_es/model.tar.gz [ZH_ARCHIVE]

Our commands run whole, from reading a file to writing one. Only loading the archive is left out.
"""

import json
import statistics
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from unittest import mock

import torch
from allennlp.commands import predict
from allennlp.data import Token, Vocabulary
from allennlp.predictors import Predictor
from allennlp_models.structured_prediction import SrlBert, SrlReader
from common import MBERT, seconds, sentences, spread
from more_itertools import chunked
from tabulate import tabulate
from transformers import AutoModel, AutoTokenizer

from clar_allennlp.cli.main import main as clar
from clar_allennlp.corpus import write_corpus
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.scoring import score_files

ROUNDS = 3
load = cache(Labeller.load)
tokenizer, encoder = AutoTokenizer.from_pretrained(MBERT), AutoModel.from_pretrained(MBERT).eval()


@torch.no_grad()
def bare_encoder(corpus):
    """All 12 layers in fp32, sorted by length, 16 sentences a batch."""
    pieces = tokenizer([s.words for s in corpus], is_split_into_words=True)["input_ids"]
    for batch in chunked(sorted(pieces, key=len), 16):
        encoder(**tokenizer.pad({"input_ids": batch}, return_tensors="pt"))


@cache
def peer():
    """Its head is untrained, which changes nothing in its speed."""
    vocab = Vocabulary()
    roles = sorted({a.role for s in sentences("en") for f in s.frames for a in f.arguments})
    vocab.add_tokens_to_namespace(["O", *(f"{b}-{r}" for r in roles for b in "BI")], "labels")
    return SrlReader(bert_model_name=MBERT), SrlBert(vocab, encoder).eval()


def srl_bert(corpus):
    """At its best: sorted by length, 16 predicates a batch."""
    reader, model = peer()
    instances = [
        reader.text_to_instance(
            [*map(Token, s.words)], [int(i == f.predicate) for i in range(len(s.words))]
        )
        for s in corpus
        for f in s.frames
    ]
    for batch in chunked(sorted(instances, key=lambda instance: len(instance["tokens"])), 16):
        model.forward_on_instances(batch)


def our_jobs(archive, language, corpus, folder):
    conll, jsonl, text = (str(Path(folder, name)) for name in ("a.conll09", "a.jsonl", "a.txt"))
    write_corpus(corpus, conll)
    records = [
        {"language": language, "words": s.words, "predicates": [f.predicate for f in s.frames]}
        for s in corpus
    ]
    Path(jsonl).write_text("\n".join(map(json.dumps, records)))
    Path(text).write_text(
        "\n".join(("" if language == "zh" else " ").join(s.words) for s in corpus)
    )
    labeller = load(archive, fast=False, verbs_only=False)
    for warm in (labeller, load(archive, fast=True, verbs_only=False)):
        warm.label(records[:4])
    predictor = Predictor.by_name("polyglot_srl")(labeller.model, labeller._reader)

    def label(path, *options):
        def job(out):
            with mock.patch.object(Labeller, "load", load):
                assert not clar(
                    ["label", archive, path, "--language", language, "--output", out, *options]
                )

        return job

    def allennlp_predict(out):
        predict._PredictManager(predictor, jsonl, out, 64, False, False).run()

    def python(out):
        Path(out).write_text("\n".join(map(json.dumps, labeller.label(records))))

    jobs = {
        "clar label": label(conll),
        "clar label --fast": label(conll, "--fast"),
        "clar label, raw text": label(text, "--from", "lines"),
        "allennlp predict": allennlp_predict,
        "Python": python,
    }
    return {name: partial(job, str(Path(folder, f"{name}.jsonl"))) for name, job in jobs.items()}


def compare(name, archive, language, corpus, only=None):
    with tempfile.TemporaryDirectory() as folder:
        ours = our_jobs(archive, language, corpus, folder)
        ours = {key: job for key, job in ours.items() if only is None or key in only}
        times = seconds({"bare encoder": lambda: bare_encoder(corpus), **ours}, ROUNDS)
        gold = Path(folder, "a.conll09")
        outputs = {job: Path(folder, f"{job}.jsonl") for job in times if "raw" not in job}
        f1 = {j: 100 * score_files(gold, o).semantic.f1 for j, o in outputs.items() if o.exists()}
    if only is None:
        peer()
        times |= seconds({"srl_bert": lambda: srl_bert(corpus)}, 1)
    rows = []
    for job, own in times.items():
        ratios = [bare / time for bare, time in zip(times["bare encoder"], own, strict=False)]
        rows.append([job, len(corpus) / statistics.median(own), spread(ratios), f1.get(job)])
    words, predicates = sum(len(s.words) for s in corpus), sum(len(s.frames) for s in corpus)
    print(f"\n{name}: {len(corpus)} sentences, {words} words, {predicates} predicates\n")
    headers = ["", "sentences/s", "times the bare encoder", "semantic F1"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"), flush=True)


def latency(archive, corpus):
    jobs = {"bare encoder": lambda s: bare_encoder([s])}
    for name, fast in (("Python", False), ("Python, fast", True)):
        labeller = load(archive, fast=fast, verbs_only=False)
        jobs[name] = lambda s, labeller=labeller: labeller.label([s.words], "en")
    print("\nOne sentence at a time, in ms\n")
    for name, job in jobs.items():
        times = seconds({str(i): lambda s=s, job=job: job(s) for i, s in enumerate(corpus)}, 1)
        print(name, spread([1000 * own[0] for own in times.values()], 0))


if __name__ == "__main__":
    archive, english = sys.argv[1], sentences("en")
    mixed = [sentence for sentence in english if sentence.frames][::9][:160]
    two = ("clar label", "clar label --fast")
    bare_encoder(mixed[:16])  # the first call reads the weights from disk
    compare("English", archive, "en", mixed)
    compare("short English", archive, "en", [s for s in english if len(s.words) <= 8][:240], two)
    compare("long English", archive, "en", [s for s in english if len(s.words) >= 40][:32], two)
    compare("Spanish", archive, "es", sentences("es", 48), two)
    if len(sys.argv) > 2:
        compare("Chinese", sys.argv[2], "zh", sentences("zh", 48), two)
    latency(archive, mixed[:30])
