"""Whether a command may publish, deploy or reach another machine, going by its words."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import Tree, join_path

REASON = "it may publish, deploy or reach another machine"
_PUBLISHES = "publish|deploy|release|upload|push|twine|changeset"
_CONNECTS = (
    "docker|podman|kubectl|helm|terraform|ssh|scp|rsync|curl|wget|sudo|aws|gcloud|az|gh|glab|vercel"
    "|netlify|wrangler|firebase|serverless|codecov|coveralls|goveralls|migrate|login"
)
_PATTERNS = {
    narrow: re.compile(rf"(?<![a-z])(?<!--)({words})(?![a-z])|--(publish|deploy|push)\b", re.I)
    for narrow, words in ((True, _PUBLISHES), (False, f"{_PUBLISHES}|{_CONNECTS}"))
}
_NAMED_FOR_CHECKING = re.compile(
    rf"((?!{_PUBLISHES})[\w.-]+/)*(check|verify|validate|lint|audit)[_-](?!.*[_-]and[_-])[\w-]+\.\w+"
)
_SHELL_SCRIPT = re.compile(r"[^.]*|.*\.(ba)?sh")
_MAX_SCRIPTS = 50


def reaches_out(tree: Tree, folder: str, command: str, *, only_publishing: bool = False) -> bool:
    """Return whether the command does, or any shell script that it leads to."""
    waiting, seen = [command], set[str]()
    while waiting and len(seen) < _MAX_SCRIPTS:
        text = re.sub(r"(?m)^\s*#.*", "", waiting.pop())
        if _PATTERNS[only_publishing].search(_without_operands(tree, folder, text)):
            return True
        scripts = set(_shell_scripts(tree, folder, text)) - seen
        seen |= scripts
        waiting += map(tree.read_source, scripts)
    return bool(waiting)


def _without_operands(tree: Tree, folder: str, text: str) -> str:
    """A folder to check, such as `src/login`, starts nothing. Nor does `check_release.py`."""
    words = [word for word in text.split() if not _NAMED_FOR_CHECKING.fullmatch(word)]
    return " ".join(
        word for word in words if "/" not in word or not tree.under(join_path(folder, word))
    )


def _shell_scripts(tree: Tree, folder: str, text: str) -> Iterator[str]:
    for word in re.findall(r"[\w./-]+", text):
        name = word.rpartition("/")[2]
        if _SHELL_SCRIPT.fullmatch(name) and ("." in name or "/" in word):
            # A script often names its neighbour from its own folder, which only a run knows.
            path = join_path(folder, word)
            yield from [path] if path in tree else tree.ending_in(name) if "." in name else ()
