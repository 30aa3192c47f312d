"""The manual describes the code's real shape."""

import re
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_drawing_matches_the_import_contracts():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    drawn = {}
    for drawing in re.findall(r"```text\n(downdip.*?)```", page, re.DOTALL):
        package, *lines = drawing.splitlines()
        drawn[package] = [line.strip() for line in lines if line.strip() != "↓"]
    assert drawn == {each["containers"][0]: each["layers"] for each in contracts["contracts"]}


def test_the_manual_imports_only_public_names():
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.py")]:
        modules = re.findall(r"^(?:from|import) (downdip\S*)", path.read_text("utf-8"), re.M)
        assert set(modules) <= {"downdip", "downdip.seismic"}, path.name


def test_no_two_classes_share_a_name():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    names = Counter(re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []
