import pytest

from decisis.readers.formats import read_documents


@pytest.fixture
def write(tmp_path):
    def write(ref, content):
        path = tmp_path / ref
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read_all(write):
    return lambda content, ref, **options: read_documents(write(ref, content), ref, **options)


@pytest.fixture
def read(read_all):
    def read(content, ref="adr/0007-queue.md", **options):
        (document,) = read_all(content, ref, **options)
        return document

    return read
