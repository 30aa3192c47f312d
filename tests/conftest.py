import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder of outside data; tests that need it are skipped when it is absent."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("DOWNDIP_DATA", default))
    if not folder.is_dir():
        pytest.skip("set DOWNDIP_DATA to the folder of outside data")
    return folder
