import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from clar_allennlp.inference.labeller import Labeller

WORDS = ["Sie", "schrieb", "dem", "Kind", "einen", "Brief", "."]
TEXT = "Sie schrieb dem Kind einen Brief."


@pytest.fixture(scope="module")
def nlp(tiny_run):
    nlp = spacy.blank("de")
    nlp.add_pipe("clar", config={"archive": str(tiny_run / "model.tar.gz")})
    return nlp


@pytest.fixture
def asked(monkeypatch):
    """The sentences of each call of the model."""
    calls, stream = [], Labeller.stream

    def listening(labeller, requests):
        requests = list(requests)
        calls.append([request.sentence for request in requests])
        return stream(labeller, requests)

    monkeypatch.setattr(Labeller, "stream", listening)
    return calls


def roles(doc):
    return [
        (f["predicate"].i, f["sense"], [(a["role"], a["span"].text) for a in f["arguments"]])
        for f in doc._.frames
    ]


def test_frames_are_the_labellers_with_spans_of_the_doc(nlp, labeller):
    ((frame,),) = [answer["frames"] for answer in labeller.label([WORDS], "de")]
    arguments = [
        (a["role"], " ".join(WORDS[a["span"][0] : a["span"][1] + 1])) for a in frame["arguments"]
    ]
    doc = nlp(f"{TEXT}\n\n {TEXT}")
    assert roles(doc) == [(1, "schreiben.01", arguments), (9, "schreiben.01", arguments)]
    assert arguments
    for argument in doc._.frames[1]["arguments"]:
        assert argument["head"] in argument["span"]
        assert argument["span"].label_ == argument["role"]


def test_the_docs_own_sentences_words_tags_and_tree_are_used(nlp, asked):
    doc = Doc(
        nlp.vocab,
        words=["Frau Li", "\n", "schrieb", "Er", "kam"],
        pos=["PROPN", "SPACE", "VERB", "PRON", "VERB"],
        heads=[1, 2, 2, 4, 4],
        deps=["nsubj", "dep", "ROOT", "sb", "ROOT"],
    )
    nlp.get_pipe("clar")(doc)
    ((first, second),) = asked
    assert (first.words, first.pos) == (["Frau Li", "schrieb"], ["PROPN", "VERB"])
    assert (first.predicted_heads, first.predicted_relations) == ([1, -1], ["nsubj", "root"])
    assert (second.words, second.predicted_heads) == (["Er", "kam"], None)  # `sb` is not UD's


def test_pipe_labels_many_documents_at_once(nlp, asked):
    texts = [TEXT, "", " \n", f"Er kam. {TEXT}"]
    together = [roles(doc) for doc in nlp.pipe(texts)]
    assert [len(call) for call in asked] == [3]
    assert together == [roles(nlp(text)) for text in texts]


def test_frames_survive_saving_and_merging(nlp):
    doc = nlp(f"Er kam. {TEXT}")
    saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (from_bin,) = DocBin().from_bytes(saved).get_docs(nlp.vocab)
    assert roles(from_bin) == roles(Doc(nlp.vocab).from_bytes(doc.to_bytes())) == roles(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert doc._.frames[-1]["predicate"].text == "schrieb"


def test_a_pipeline_can_be_saved_and_loaded(nlp):
    nlp.to_disk("pipeline")
    assert roles(spacy.load("pipeline")(TEXT)) == roles(nlp(TEXT))


def test_other_pipelines_do_not_pay_for_the_component():
    code = "import spacy, sys; assert spacy.blank('en').has_factory('clar'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "clar_allennlp.inference" not in loaded
