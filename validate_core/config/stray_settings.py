"""Settings in the folder that a command runs from, which a run from the root would pass over."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.config.validate_yaml import CONFIG_NAMES
from validate_core.errors import InputError
from validate_core.inputs.text import read_text
from validate_core.inputs.yaml_file import parse_yaml
from validate_core.lazy import lazy_imports
from validate_core.records.check import Config

with lazy_imports():
    from validate_core.gates import columns, lens

_LENSES = ("quality.md", "measure.md")


def settings_below_root(repository: Repository, folder: Path) -> Iterator[str]:
    """Yield the configs and lenses in `folder`, and in those between it and the root."""
    folder = folder.resolve()
    for home in (folder, *folder.parents):
        # A workflow that runs us is often named after us.
        if repository.root not in home.parents or home.match(".github/workflows"):
            continue
        for name in sorted(os.listdir(home)):
            path = home / name
            is_ours = _is_config if name.lower() in CONFIG_NAMES else _is_lens
            if name.lower() in (*CONFIG_NAMES, *_LENSES) and path.is_file() and is_ours(path):
                yield repository.display(path)


def refusal(path: str) -> InputError:
    name = path.rpartition("/")[2].lower()
    if name in CONFIG_NAMES:
        folder = path.rpartition("/")[0]
        way_out = f"move it there, and give its checks `cwd: {folder}`"
    else:
        way_out = f"write `{name.removesuffix('.md')}: {path}` in the validate.yaml there"
    cause = f"would not be used, as settings are read at the repository's root; {way_out}"
    return InputError(cause, path)


def _is_config(path: Path) -> bool:
    """Return whether the file is our config. Another tool's may have the same name."""
    text = read_text(path, str(path))
    if "check_id" in text:
        return True
    keys = {field.name for field in fields(Config)}
    try:
        node = parse_yaml(text, path.name, lenient=True)
        return node.is_mapping and not keys.isdisjoint(node.mapping())
    except InputError:
        # Safe: a config with a mistake in it still has its keys.
        return not keys.isdisjoint(re.findall(r"(?m)^(\w+):", text))


def _is_lens(path: Path) -> bool:
    """Return whether the file is a lens. A page of prose may have the same name."""
    text = read_text(path, str(path))
    kind: columns.Kind = "gate" if path.name.lower() == "quality.md" else "metric"
    try:
        return bool(lens.read_lens(text, path.name, kind))
    except InputError:
        # Safe: a lens with a mistake in it still has its heading.
        return bool(re.search(rf"(?im)^#+ +(quality )?{kind}s\b", text))
