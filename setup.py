import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

START_UP_HOOK = "clar_allennlp.pth"
CONFIGS = "training_configs"


class BuildWithHook(build_py):
    """
    Puts the start-up hook at the top of site-packages, in editable installs too, and the configs
    inside the package, for `clar init`. An editable install reads them from the checkout.
    """

    def run(self) -> None:
        super().run()
        top = self.build_lib
        if self.editable_mode:
            top = self.get_finalized_command("install").install_lib
        else:
            packaged = Path(top, "clar_allennlp", CONFIGS)
            shutil.rmtree(packaged, ignore_errors=True)  # an earlier build's
            shutil.copytree(CONFIGS, packaged)
        self.copy_file(START_UP_HOOK, str(Path(top, START_UP_HOOK)))


# No resolver can meet AllenNLP's own pins after Python 3.10. There it is installed with
# --no-deps, and this package asks for what it imports.
ALLENNLP = ["allennlp==2.10.1", "allennlp-models==2.10.1", "numpy<2"]
IMPORTED_BY_ALLENNLP = [
    *["base58", "cached-path", "conllu", "dill", "fairscale", "ftfy", "h5py", "lmdb"],
    *["nltk", "py-rouge", "pytest", "scikit-learn"],
    *["spacy", "tensorboardX", "termcolor", "torchvision", "word2number"],
    *["transformers>=5", "torch>=2.6"],  # with an older torch, transformers 5 loads no model
]

setup(
    name="clar_allennlp",
    version="0.1.0",
    description="Cross-lingual semantic role labelling for AllenNLP",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0 AND CC-BY-SA-4.0",  # the code, and the ready model
    python_requires=">=3.10",
    packages=find_packages(include=["clar_allennlp", "clar_allennlp.*"]),
    package_data={"clar_allennlp": ["py.typed", "reports/*.html", "pretrained/*"]},
    install_requires=[
        *[
            "cvxopt",
            "jinja2",
            "markupsafe",
            "matplotlib",
            "numpy",
            "platformdirs",
            "rjieba",
            "scipy",
            "tabulate",
        ],
        *["filelock", "torch", "tqdm", "transformers", "xopen>=2"],
        *["icu4py>=1", "langcodes>=3.2", "opencc", "regex", "sentencex>=1"],
        "huggingface_hub>=0.10.1",  # it follows the hub's relative redirects
        *["onnxruntime>=1.17", "safetensors"],
        "tokenizers<1",  # version 1 has another interface
        "onnx>=1.14; python_version >= '3.11'",
        "onnx>=1.14,<1.18; python_version < '3.11'",  # later ones refuse AllenNLP's protobuf
        "jsonnet>=0.18",
        "more-itertools>=9",
        "typing-extensions>=4.1",
        "setuptools<81",  # allennlp-models imports pkg_resources
        *[f"{name}; python_version < '3.11'" for name in ALLENNLP],
        *[f"{name}; python_version >= '3.11'" for name in IMPORTED_BY_ALLENNLP],
    ],
    entry_points={
        "console_scripts": ["clar = clar_allennlp.cli.main:main"],
        "spacy_factories": ["clar = clar_allennlp.labelling.spacy_factory:make_component"],
    },
    cmdclass={"build_py": BuildWithHook},
)
