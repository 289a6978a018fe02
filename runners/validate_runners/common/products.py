"""Which files make up a product, to tell a library from an application."""

from __future__ import annotations

import re
from collections.abc import Container

from validate_core.api import folder_of

_BESIDE = re.compile(
    r"(?i)(^|/)[_.]?(examples?|samples?|demos?|docs?|bench(es|marks?)?|fuzz|playground|github)/"
)
_CHORES = re.compile(r"(^|/)(scripts?|tools?|hack|[._]\w+)/")


def is_beside_product(path: str) -> bool:
    """Return whether the file is an example, a benchmark or a part of the documentation."""
    # `com/example/` is a package.
    return bool(_BESIDE.search(re.sub(r"(^|/)(com|org|net|io)/.*", r"\1", path)))


def may_start_product(path: str) -> bool:
    """Return whether an entry point in this file makes its project an application."""
    return not (is_beside_product(path) or _CHORES.search(path))


def project_of(path: str, projects: Container[str]) -> str:
    """Return the innermost of these folders that holds the file, or else the root."""
    folder = folder_of(path)
    while folder != "." and folder not in projects:
        folder = folder_of(folder)
    return folder
