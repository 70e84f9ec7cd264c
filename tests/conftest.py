import os

import pytest

# The models here are tiny, and the test processes already fill the cores.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"


@pytest.fixture(scope="session", autouse=True)
def _private_feature_cache(tmp_path_factory):
    os.environ["CLAR_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a small BERT with random weights, which knows the sample's words."""
    from tests.stand_ins import write_stand_in_bert

    return write_stand_in_bert(tmp_path_factory.mktemp("stand_in_bert"))


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory, tiny_bert):
    """The folder of a finished run with CLAR on the sample."""
    from tests.stand_ins import sample_file, write_drills
    from tests.training import experiment, train

    folder = tmp_path_factory.mktemp("tiny")
    data = {
        name: {"train": [sample_file(name), drills], "dev": sample_file(name, "dev")}
        for name, drills in write_drills(folder).items()
    }
    options = {"epochs": 5, "batches_per_epoch": 60, "learning_rate": 0.015}
    config = experiment(tiny_bert, data=data, method="clar_paper", **options)
    # Random vectors say only which word is which, and dropout would leave too little of that.
    config["model"] |= {"noise": None, "dropout": 0, "predicate_finder": {"width": 128}}
    return train(config, folder / "run")
