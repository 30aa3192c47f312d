import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def save(content, name="file.txt", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
