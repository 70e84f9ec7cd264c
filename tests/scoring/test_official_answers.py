import json

from clar_allennlp.scoring import score_files
from tests.shared_data import SHARED_DATA, needs_shared_data


@needs_shared_data
def test_every_answer_of_eval09_is_matched():
    folder = SHARED_DATA / "scorer"
    answers = json.loads((folder / "expected.json").read_text())
    ours = {}
    for name in answers:
        scorer = score_files(folder / f"{name}.gold", folder / f"{name}.system")
        ours[name] = {"f1": round(100 * scorer.semantic.f1, 2)}
        for count in ("correct", "predicted", "gold"):
            ours[name][f"{count}_arguments"] = getattr(scorer.arguments, count)
            ours[name][f"{count}_predicates"] = getattr(scorer.senses, count)
    assert ours
    assert ours == {name: answer["labeled"] for name, answer in answers.items()}
