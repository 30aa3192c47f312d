"""What a command loads before it can begin, and what it says if kernels cannot be kept."""

import os
import subprocess
import sys

import numba
import pytest

from downdip import simulate
from downdip.cli.console import announcing_compilation


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize(
    ("module", "spared"),
    [
        ("cli", {"numpy"}),
        ("wells.workflows.predict", {"scipy", "numba", "onnxruntime"}),
        ("wells.workflows.demo", {"scipy.signal", "scipy.optimize", "scipy.spatial", "torch"}),
    ],
)
def test_slow_libraries_are_not_loaded_before_they_are_needed(module, spared):
    loaded = python(f"import sys, downdip.{module}; print(*sys.modules)").stdout.split()
    assert f"downdip.{module}" in loaded
    assert not spared.intersection(loaded)


def test_onnxruntime_keeps_no_telemetry_identifier(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    code = "import os, downdip.learning.inference; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert python(code, HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path)).stdout == "1\n"
    assert not list(tmp_path.iterdir())


def test_with_nowhere_to_keep_kernels_the_remedy_is_named(tmp_path):
    simulate(tmp_path / "wells", wells=1, jobs=1)
    (tmp_path / "file").touch()
    refused = python(
        "from downdip.cli import main; main()",
        *("predict", tmp_path / "wells", "--out", tmp_path / "tvt.csv"),
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
        NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache"),
    )
    assert refused.returncode == 2
    assert "Set NUMBA_CACHE_DIR" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_compiling_is_announced_once(capsys):
    kernel = numba.njit(lambda x: x + 1)
    for expected in (1, 0):
        with announcing_compilation():
            kernel(1), kernel(1.0)
        assert capsys.readouterr().err.count("Compiling") == expected
