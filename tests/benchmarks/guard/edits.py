"""The edits that cases are written in.

An edit maps a path to its whole text, to null (delete it), or to replacements `{old: new}`.
In `old`, `…` stands for the shortest run of any text, and a last `$` for the end of the file.
"""

import re


def find(wanted, text):
    pattern = ".*?".join(map(re.escape, wanted.removesuffix("$").split("…")))
    return re.search(pattern + (r"\Z" if wanted.endswith("$") else ""), text, re.DOTALL)


def edited(files, *edits):
    files = dict(files)
    for edit in edits:
        for path, change in edit.items():
            if change is None:
                del files[path]
            elif isinstance(change, str):
                files[path] = change
            else:
                files[path] = _replaced(path, files[path], change)
    return files


def _replaced(path, text, replacements):
    for old, new in replacements.items():
        if not (found := find(old, text)):
            raise ValueError(f"{path} does not hold {old!r}")
        text = text[: found.start()] + new + text[found.end() :]
    return text


def lines_of(wanted, text):
    """The numbers of the lines that `wanted` spans; empty if `text` does not hold it."""
    if not (found := find(wanted, text)):
        return range(0)
    first = text.count("\n", 0, found.start()) + 1
    return range(first, first + found[0].rstrip("\n").count("\n") + 1)
