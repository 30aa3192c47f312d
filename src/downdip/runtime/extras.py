"""Refuse work that needs an optional part of the installation, before any of it is done."""

from importlib.util import find_spec

from downdip.runtime.errors import InputError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Say how to install ``extra`` if any of its top-level ``modules`` is missing.

    ``purpose`` starts the sentence: "Fitting auto" needs the train extra. Nothing is imported.
    """
    if missing := [name for name in modules if not find_spec(name)]:
        raise InputError(
            f"{purpose} needs the {extra} extra (missing: {', '.join(missing)}). "
            f'Run: pip install ".[{extra}]"'
        )
