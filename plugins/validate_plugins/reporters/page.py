"""`report.html`: one page that needs no other file and no network."""

from __future__ import annotations

import base64
import contextlib
import hashlib
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from validate_core.api import Finding, InputError, Outline, Run, read_bytes, write_text
from validate_plugins.reporters import charts

_MAX_FINDINGS = 1000
_MAX_NOTES = 200
_MAX_IMAGE_BYTES = 20_000_000
_HERE = Path(__file__).parent
_IMAGES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


class Screenshot(NamedTuple):
    check_id: str
    name: str
    #: A data URL, or None if the image is missing or would make the page too large.
    address: str | None


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """A cache of compiled templates, as compiling costs more than all the reports together."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        # Safe: the template is compiled again next time.
        with contextlib.suppress(OSError):
            super().dump_bytecode(bucket)


def write(run: Run, root: Path, path: Path) -> None:
    outline = Outline(run, root)
    script = (_HERE / "page.js").read_text(encoding="utf-8")
    before = {finding.fingerprint for finding in run.previous or ()}
    spans, seconds = charts.timeline(run.results)
    page = _template().render(
        run=run,
        outline=outline,
        gauges=charts.gauges,
        spans=spans,
        seconds=seconds,
        before=before,
        stayed=sum(finding.fingerprint in before for finding in outline.causes),
        fixed=_fixed(run, outline),
        screenshots=_screenshots(run, path.parent),
        most_findings=_MAX_FINDINGS,
        most_notes=_MAX_NOTES,
        style=Markup((_HERE / "page.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_text(path, page)


def _fixed(run: Run, outline: Outline) -> list[Finding]:
    """Return the findings that are gone, but for bars that were met by fixing one of the others."""
    now = {finding.fingerprint for finding in (*run.verdict.findings, *outline.accepted)}
    gone = [finding for finding in run.previous or () if finding.fingerprint not in now]
    bars = {(gate.id, gate.bar.location) for gate in run.gates}
    checks = {finding.id for finding in gone if (finding.id, finding.location) not in bars}
    return [
        finding
        for finding in gone
        if (finding.id, finding.location) not in bars or checks.isdisjoint(finding.related_checks)
    ]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        bytecode_cache=_CompiledTemplates(str(_HERE / "__pycache__")),
        autoescape=True,
        finalize=_sanitize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html")


def _sanitize(value: object) -> object:
    """Return a string masked and bounded. Every value that the page prints passes through here."""
    return Outline.text(value, 8000) if type(value) is str else value


def _screenshots(run: Run, out: Path) -> list[Screenshot]:
    shots = []
    room = _MAX_IMAGE_BYTES
    for result in run.results:
        for name in result.attachments:
            if name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp")):
                content = _attachment(out, name, room)
                room -= len(content)
                shots.append(Screenshot(result.check_id, Path(name).stem, _data_url(content)))
    return shots


def _attachment(out: Path, name: str, room: int) -> bytes:
    path = (out / name).resolve()
    try:
        return read_bytes(path, name, room) if path.is_relative_to(out.resolve()) else b""
    except InputError:
        # Safe: the page says that the image is not shown.
        return b""


def _data_url(content: bytes) -> str | None:
    kind = next((kind for start, kind in _IMAGES.items() if content.startswith(start)), None)
    return kind and Markup(f"data:image/{kind};base64,{base64.b64encode(content).decode()}")
