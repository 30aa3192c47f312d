"""The table of vendors' names for columns, header items and units."""

import tomllib
from pathlib import Path
from typing import Any

VENDORS: dict[str, dict[str, Any]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)
