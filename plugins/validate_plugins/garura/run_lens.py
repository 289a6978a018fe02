"""How a slice's `lens/run.yaml` says to start the product on this machine."""

from __future__ import annotations

import re
import shlex
from typing import NamedTuple

from validate_core.api import Tree, YamlNode, code_spans, parse_yaml, shell
from validate_plugins.garura.spine import keyword

_COMPOSE_FILE = re.compile(r"[\w./-]*compose[\w.-]*\.ya?ml")
#: A span at the start or after a plain word is markdown's, and no substitution of the shell's.
_QUOTES_A_COMMAND = re.compile(r"([A-Za-z][\w ,:]* )?`")


class LocalStart(NamedTuple):
    command: str
    place: str


def local_start(tree: Tree, lens_folder: str) -> LocalStart | None:
    """Return the command of the lowest local environment that has one. No other is read."""
    path = tree.find_typed(f"{lens_folder}/run.yaml")
    if path is None:
        return None
    environments = parse_yaml(tree.read_typed(path), path)["content"]["environments"].items()
    for environment in sorted(filter(_is_local, environments), key=lambda e: e["tier"].number(0)):
        run = environment["local"]["run"]
        if run.text("").strip():
            return LocalStart(_command(run), run.place)
    return None


def _is_local(environment: YamlNode) -> bool:
    stated = keyword(environment["type"].text(""))
    return stated == "local" if stated else environment["cloud"].is_empty


def _command(run: YamlNode) -> str:
    text = run.text().strip()
    if _COMPOSE_FILE.fullmatch(text):
        return f"docker compose -f {shlex.quote(text)} up"
    if _QUOTES_A_COMMAND.match(text) and len(spans := code_spans(text)) == 1:
        text = spans[0]
    if not shell.parse(text).is_valid:
        raise run.error("`run` must be the shell command that starts the product")
    return text
