"""
Labelling speed against the bare encoder and allennlp-models' srl_bert, in one run.

    python benchmarks/labelling_speed.py ARCHIVE [--archive es=PATH] [--archive zh=PATH]

ARCHIVE labels English. A language without an archive of its own is labelled by it too, and then
gets no F1. Our commands run whole, from reading a file to writing one, on a model that is loaded.
"""

import argparse
import json
import statistics
import tempfile
from functools import cache, partial
from itertools import islice
from pathlib import Path

import torch
from allennlp.commands import predict
from allennlp.data import Token, Vocabulary
from allennlp.predictors import Predictor
from allennlp_models.structured_prediction import SrlBert, SrlReader
from common import MBERT, cpu_name, pud, seconds, sentences, spread
from more_itertools import chunked, unique_everseen
from tabulate import tabulate
from transformers import AutoModel, AutoTokenizer

import clar_allennlp as clar
import clar_allennlp.plugin
from clar_allennlp.inference.archives import open_archive

BARE = "the bare encoder"
load = cache(clar.load)
tokenizer, encoder = AutoTokenizer.from_pretrained(MBERT), AutoModel.from_pretrained(MBERT).eval()


@torch.no_grad()
def bare_encoder(corpus):
    """All 12 layers of mBERT in fp32, sorted by length, 16 sentences a batch."""
    pieces = tokenizer([s.words for s in corpus], is_split_into_words=True)["input_ids"]
    for batch in chunked(sorted(pieces, key=len), 16):
        encoder(**tokenizer.pad({"input_ids": batch}, return_tensors="pt"))


def srl_bert_job(corpus):
    """At its best: sorted by length, 16 predicates a batch. An untrained head is just as quick."""
    vocab = Vocabulary()
    roles = sorted({a.role for s in sentences("en") for f in s.frames for a in f.arguments})
    vocab.add_tokens_to_namespace(["O", *(f"{b}-{r}" for r in roles for b in "BI")], "labels")
    reader, model = SrlReader(bert_model_name=MBERT), SrlBert(vocab, encoder).eval()

    def job():
        instances = [
            reader.text_to_instance(
                [*map(Token, s.words)], [int(i == f.predicate) for i in range(len(s.words))]
            )
            for s in corpus
            for f in s.frames
        ]
        for batch in chunked(sorted(instances, key=lambda own: len(own["tokens"])), 16):
            model.forward_on_instances(batch)

    return job


def as_text(corpus, language):
    return "".join(("" if language == "zh" else " ").join(s.words) + "\n" for s in corpus)


def our_jobs(archive, language, corpus, folder, all_ways):
    """Returns the jobs by name. Each writes the file that it is given."""
    conll, jsonl, text = (folder / name for name in ("gold.conll09", "in.jsonl", "in.txt"))
    clar.write_corpus(corpus, conll)
    records = [
        {"language": language, "words": s.words, "predicates": [f.predicate for f in s.frames]}
        for s in corpus
    ]
    jsonl.write_text("\n".join(map(json.dumps, records)))
    text.write_text(as_text(corpus, language), encoding="utf-8")
    exact, fast = (load(archive, fast, device="cpu") for fast in (False, True))

    def label(labeller, path, **options):  # all that `clar label` does once the model is loaded
        return partial(clar.label_files, labeller, path, language=language, **options)

    jobs = {"`clar label`": label(exact, jsonl), "`clar label --fast`": label(fast, jsonl)}
    if all_ways:
        predictor = Predictor.from_archive(open_archive(archive))
        jobs |= {
            "`clar label`, with trees": label(exact, conll),
            "`clar label`, from raw text": label(exact, text, input_format="lines"),
            "`Labeller.label`": lambda out: clar.write_corpus(exact.label(records), out),
            "`allennlp predict`": lambda out: predict._PredictManager(
                predictor, str(jsonl), str(out), 1, False, False
            ).run(),
        }
        predictor.predict_batch_json(records[:40])
    for labeller in exact, fast:
        labeller.label(records[:40])  # reads the weights from disk
    return jobs


def compare(archive, language, corpus, rounds, all_ways=False):
    """Returns each job's sentences a second, its multiples of the bare encoder, and its F1."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jobs = our_jobs(archive, language, corpus, folder, all_ways)
        outputs = {job: folder / f"{number}.jsonl" for number, job in enumerate(jobs)}
        ours = {job: partial(jobs[job], output) for job, output in outputs.items()}
        times = seconds({BARE: partial(bare_encoder, corpus), **ours}, rounds)
        f1 = {
            job: 100 * clar.score(folder / "gold.conll09", output).semantic.f1
            for job, output in outputs.items()
            if "raw" not in job and language in load(archive, False, device="cpu").languages
        }
    return {job: [*speeds(times, job, len(corpus)), f1.get(job)] for job in times}


def speeds(times, job, count):
    ratios = [bare / own for bare, own in zip(times[BARE], times[job], strict=True)]
    return count / statistics.median(times[job]), "1" if job == BARE else spread(ratios)


def beside_bare(name, job, corpus, rounds):
    times = seconds({BARE: partial(bare_encoder, corpus), name: job}, rounds)
    return [name, *speeds(times, name, len(corpus)), None]


def aligning(archive, count, rounds):
    """`clar align` splits, labels and links both sides, and counts their sentences."""
    sides = {name: list(islice(clar.read_corpus(pud(name)), count)) for name in ("en", "es")}
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{language}.txt") for language in sides]
        for file, (language, corpus) in zip(files, sides.items(), strict=True):
            file.write_text(as_text(corpus, language), encoding="utf-8")
        options = {"archive": load(archive, False, device="cpu"), "languages": tuple(sides)}
        job = partial(clar.align, *files, Path(folder, "out.jsonl"), **options)
        name = f"`clar align` from text, {count} English-Spanish pairs"
        return beside_bare(name, job, sides["en"] + sides["es"], rounds)


def latency(archive, corpus):
    jobs = {BARE: lambda s: bare_encoder([s])}
    for name, fast in ("`Labeller.label`", False), ("with `fast`", True):
        labeller = load(archive, fast, device="cpu")
        jobs[name] = lambda s, labeller=labeller: labeller.label([s.words], "en")
    for name, job in jobs.items():
        times = seconds({str(i): partial(job, s) for i, s in enumerate(corpus)}, 1)
        yield name, spread([1000 * own for (own,) in times.values()], 0)


def show(rows, headers):
    print(tabulate(rows, headers, "github", floatfmt=".1f"), end="\n\n", flush=True)


def distinct(corpus):
    """We encode a repeated sentence once, which would flatter us."""
    return list(unique_everseen(corpus, lambda sentence: tuple(sentence.words)))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("english")
    parser.add_argument("--archive", action="append", default=[], metavar="LANGUAGE=PATH")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="times the usual sentences")
    args = parser.parse_args()
    archives = dict(pair.split("=", 1) for pair in args.archive)

    def first(count, corpus):
        return corpus[: round(count * args.scale)]

    english = distinct(sentences("en"))
    mixed = first(300, [sentence for sentence in english if sentence.frames][::5])
    print(f"{cpu_name()}, {torch.get_num_threads()} threads\n")
    bare_encoder(mixed[:16])  # reads the weights from disk
    results = compare(args.english, "en", mixed, args.rounds, all_ways=True)
    rows = [[job, *figures] for job, figures in results.items()]
    third = mixed[::3]
    rows.append(beside_bare("`srl_bert`, on a third of them", srl_bert_job(third), third, 1))
    rows.append(aligning(args.english, round(80 * args.scale), args.rounds))
    title = f"{len(mixed)} English sentences, {sum(len(s.frames) for s in mixed)} predicates"
    show(rows, [title, "sentences/s", "times the bare encoder", "semantic F1"])

    rows = []
    for name, language, corpus in [
        ("English, up to 8 words", "en", first(300, [s for s in english if len(s.words) <= 8])),
        ("English, from 40 words", "en", first(40, [s for s in english if len(s.words) >= 40])),
        ("Spanish", "es", first(80, distinct(sentences("es", 1_000)))),
        ("Chinese", "zh", first(80, distinct(sentences("zh")))),
    ]:
        archive = archives.get(language, args.english)
        bare, exact, fast = compare(archive, language, corpus, args.rounds).values()
        rows.append([f"{len(corpus)} {name}", bare[0], *exact[1:], *fast[1:]])
    headers = ["other input", "bare encoder, sentences/s", "`clar label`", "its F1"]
    show(rows, [*headers, "`--fast`", "its F1"])
    show(latency(args.english, first(30, mixed)), ["one sentence at a time", "ms"])


if __name__ == "__main__":
    main()
