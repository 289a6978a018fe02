"""The sample programs. A line that a rule must report ends in a comment with that rule's id."""

import base64
import hashlib
import re
from pathlib import Path

_NOISE = re.sub(r"\W", "", base64.b64encode(hashlib.sha512(b"sample").digest()).decode())
_PEM = "-----BEGIN RSA PRIVATE" + " KEY-----"
# Put together here, so that no scanner takes this repository for a leak.
KEYS = {
    "<AWS>": "AKIA" + _NOISE[:16].upper(),
    "<AWS-EXAMPLE>": "AKIA" + _NOISE[:9].upper() + "EXAMPLE",
    "<GITHUB>": "ghp_" + _NOISE[:36],
    "<GITHUB-BLANK>": "ghp_" + "x" * 36,
    "<PEM>": f"{_PEM}\\n{_NOISE[:64]}",
    "<PEM-HEADER>": _PEM,
    "<RANDOM>": hashlib.sha256(b"sample").hexdigest()[:32],
}


def with_keys(text):
    return re.sub(r"<[A-Z-]+>", lambda mark: KEYS.get(mark[0], mark[0]), text)


SAMPLES = {
    path.stem: with_keys(path.read_text())
    for path in sorted(Path(__file__).with_name("programs").iterdir())
}
HITS = {
    (f"{name}:{number}", mark[1])
    for name, text in SAMPLES.items()
    for number, line in enumerate(text.split("\n"), 1)
    if (mark := re.search(r"(?:#|//) ([a-z-]+)$", line))
}
