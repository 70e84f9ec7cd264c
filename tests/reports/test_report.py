import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy
import pytest

from clar_allennlp.clar.record import Record
from clar_allennlp.cli.main import main
from clar_allennlp.scoring import score_files
from tests.clar.two_heads import trainer_for
from tests.stand_ins import sample_file
from tests.training import metrics

AWKWARD = ["时间", "<script>alert(1)</script>", r"$\oops$", "_a & b-->"]
CORNERS = numpy.array([[0, 0, 0], [3, 0, 0], [0, 4, 0], [0, 0, 12]], dtype="float32")


class Page(HTMLParser):
    """What a browser would find: tags, links, the figures' text, and tables by their class."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.links, self.drawn, self.tables = html, [], [], [], {}
        self._texts = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]
        if tag == "table":
            self._rows = self.tables.setdefault(dict(attributes)["class"], [])
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("th", "td", "text"):
            self._texts = self.drawn if tag == "text" else self._rows[-1]
            self._texts.append("")

    def handle_endtag(self, tag):
        if tag in ("th", "td", "text"):
            self._texts = []

    def handle_data(self, data):
        if self._texts:
            self._texts[-1] += data


@pytest.fixture
def report(tmp_path, capsys):
    def run(folder, *options, error=None):
        capsys.readouterr()
        output = tmp_path / "report.html"
        code = main(["report", str(folder), "--output", str(output), *map(str, options)])
        if error is None:
            assert code == 0
            return Page(output.read_text(encoding="utf-8"))
        assert (code, output.exists()) == (1, False)
        assert error in capsys.readouterr().err.splitlines()[-1]
        return None

    return run


def write_run(folder, targets):
    """`targets` gives each its pairs of rows. CLAR takes a target from 2 * source to source + 1."""
    folder.mkdir()
    (folder / "config.json").write_text('{"model": {"type": "tagger"}}')
    (folder / "metrics.json").write_text("{}")
    for epoch in range(3):
        values = {"best_epoch": epoch, "training_loss": 3 - epoch, "validation_accuracy": epoch / 3}
        (folder / f"metrics_epoch_{epoch}.json").write_text(json.dumps(values))
    links, arrays = [], {}
    for index, (target, rows) in enumerate(targets.items()):
        names = {"source_labels": ["A0", "A1", "A2", "A3"], "target_labels": AWKWARD}
        pairs = [
            {"source": f"A{i}", "target": AWKWARD[j], "cost": 7.0, "distance": 3**0.5}
            for i, j in rows
        ]
        links.append({"source": "en", "target": target, **names, "pairs": pairs})
        for stage, moved in (("before", 2 * CORNERS), ("after", CORNERS + 1)):
            arrays |= {f"{index}.{stage}.source": CORNERS, f"{index}.{stage}.target": moved}
    if links:
        Record(links, arrays, 1, {"1": 2.0, "2": 0.001}).write(folder)
    return folder


def same_rows(count):
    return [(row, row) for row in range(count)]


def test_distances_and_their_likeness(report, tmp_path):
    page = report(write_run(tmp_path / "run", {"zh": same_rows(3)}))
    assert page.tables["pair-list"][3] == ["A2", AWKWARD[2], "7.000", "4.000", "1.732"]
    # Doubling a 3-4-5 triangle moves the matrix by 2 * (9 + 16 + 25).
    assert page.tables["likeness"][1:] == [
        ["Before CLAR", "1.0000", "1.0000", "100.0000"],
        ["After CLAR", "1.0000", "1.0000", "0.0000"],
    ]
    assert page.drawn.count("5.00") == 4  # twice in each heat map
    assert {"Before CLAR", "After CLAR", "Loss", "accuracy", "CLAR penalty"} <= set(page.drawn)


@pytest.mark.filterwarnings("error:Glyph")
def test_labels_stay_text_and_nothing_is_fetched(report, tmp_path):
    page = report(write_run(tmp_path / "run", {"<i>": same_rows(4)}))
    assert [row[1] for row in page.tables["pair-list"]] == ["<i>", *AWKWARD]
    assert [page.drawn.count(label) for label in AWKWARD] == [
        4
    ] * 4  # two plots, two sides of a map
    assert not {"script", "i", "link"} & set(page.tags)
    assert page.links
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert "mathdefault" not in page.html


def test_targets_with_few_pairs(report, tmp_path):
    targets = {"none": [], "one": same_rows(1), "two": [(0, 0), (0, 1)]}
    page = report(write_run(tmp_path / "run", targets))
    none, one, two = page.html.split('<section class="curves">')[0].split("<section")[1:]
    assert [part.count("<svg") for part in (none, one, two)] == [0, 2, 4]
    assert "kept no pairs" in none
    assert page.tables["likeness"][2] == ["After CLAR", "undefined", "undefined", "18.0000"]
    assert not re.search(r"\bnan\b", " ".join(page.drawn))


def test_evidence_takes_the_place_of_rows_that_a_start_copied(report, tmp_path):
    rows = [("a", "z")] * 3 + [("b", "z"), ("d", "x"), *((label, "w") for label in "bcd")]
    clar = {"matcher": "votes", "start": "paired_rows", "pairs": {"target": {"x": "c"}}}
    trainer_for(tmp_path, clar, rows, loss_weight=1.0).train()
    (tmp_path / "config.json").write_text("{}")
    page = report(tmp_path)
    assert page.tables["evidence"][1:] == [
        ["c", "x", "1", "1", "d 100%", "given", ""],
        ["a", "z", "3", "4", "a 75%, b 25%", "0.400", "b (0.800)"],
        ["(no pair)", "w", "", "3", "b 33%, c 33%, d 33%", "", "b (0.750)"],
    ]
    assert "likeness" not in page.tables
    assert "After CLAR" not in page.drawn


def test_a_released_run_with_a_start_has_its_pairs_and_no_plots(report, tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "stored" / "killed_run", tmp_path / "run")
    config = json.loads((run / "config.json").read_text())
    (run / "config.json").write_text(json.dumps(config | {"validation_data_path": None}))
    page = report(run)
    assert ["ARG0", "A0"] in [row[:2] for row in page.tables["pair-list"]]
    assert "recorded no evidence" in page.html
    assert "After CLAR" not in page.drawn


def test_a_run_without_clar_and_an_unfinished_one(report, tmp_path):
    run = write_run(tmp_path / "run", {})
    page = report(run)
    assert "no CLAR pairs" in page.html
    assert "Loss" in page.drawn
    assert "CLAR penalty" not in page.drawn
    for file in run.glob("metrics*"):
        file.unlink()
    assert "has not finished" in report(run).html


def test_mistakes_take_one_line(report, tmp_path):
    report(tmp_path, error="expected a folder of `allennlp train`")
    run = write_run(tmp_path / "run", {"zh": same_rows(1)})
    report(run, "--output", run / "config.json", error="would replace its own input")
    (run / "clar" / "pairs.json").write_text("{")
    report(run, error="CLAR's record is damaged")
    (run / "metrics_epoch_1.json").write_text("{")
    report(run, error="metrics_epoch_1.json: the file is damaged")


def f1_by_role(page):
    return {row[0]: row[3] for row in page.tables["role-list"] if row[0]}


def test_scores_are_those_of_the_best_epoch(report, tiny_run):
    page = report(tiny_run)
    best = metrics(tiny_run)["best_validation_de_argument_f1"]
    totals = [row[3] for row in page.tables["role-list"] if row[0] == "all roles"]
    assert best > 0
    assert f"{100 * best:.1f}" in totals
    assert re.findall("<h2>Roles: (..)", page.html) == ["de", "en"]
    assert {"de_argument_f1", "predicted", "(none)"} <= set(page.drawn)


def test_another_gold_file_scores_as_in_clar_score(report, tiny_run, tmp_path):
    gold, system = sample_file("en", "dev"), tmp_path / "system.conll09"
    report(tiny_run, "--gold", tmp_path / "absent", error="absent: there is no such file")
    report(tiny_run, "--gold", f"fi={gold}", error="doesn't know the language 'fi'")
    main(["label", str(tiny_run), str(gold), "--language", "en", "--output", str(system)])
    expected = {role: f"{100 * t.f1:.1f}" for role, t in score_files(gold, system).labels.items()}
    page = report(tiny_run, "--gold", f"en={gold}")
    assert expected.items() < f1_by_role(page).items()
    assert re.findall("<h2>Roles: (..)", page.html) == ["en"]


@pytest.mark.parametrize(
    ("dev", "note"), [({"de": "moved.conll09"}, "Not scored: moved.conll09"), (None, "no dev set")]
)
def test_without_dev_files_the_rest_remains(report, tiny_run, tmp_path, dev, note):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    config = json.loads((run / "config.json").read_text())
    (run / "config.json").write_text(json.dumps(config | {"validation_data_path": dev}))
    page = report(run)
    assert note in page.html
    assert "role-list" not in page.tables
    assert len(page.tables["pair-list"]) == len(Record.read(run).links[0]["pairs"]) + 1
