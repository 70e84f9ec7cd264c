import pytest

from clar_allennlp.corpus import read_corpus


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads text or bytes from a file named `corpus`, whose name tells nothing."""
    folder = tmp_path_factory.mktemp("read")

    def save(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    def read_content(content, words=None, **options):
        return list(
            read_corpus(save("corpus", content), words=words and save("ud", words), **options)
        )

    return read_content
