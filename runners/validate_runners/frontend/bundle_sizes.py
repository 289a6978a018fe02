"""The sizes of the scripts and styles that a build wrote."""

from __future__ import annotations

import gzip
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from validate_core.api import Evidence, Fault, Job, Location, Sample, join_path
from validate_runners.frontend import first_load
from validate_runners.frontend.bundle_measures import SIZES, Size

BUNDLED = (".js", ".mjs", ".cjs", ".css")
_UNKNOWN_PAGES = "the build's output doesn't show what each page loads first"


class _Asset(NamedTuple):
    name: str
    language: str
    #: By encoding.
    sizes: dict[str, int]


def measure(job: Job, folder: Path, files: Sequence[Path], program: str) -> Evidence:
    """Measure the `files` that the bundler `program` wrote to `folder`."""
    assets = {
        path: _asset(os.path.relpath(path, job.cwd), path.suffix, path.read_bytes())
        for path in sorted(Path(os.path.normpath(path)) for path in files)
        if path.suffix in BUNDLED
    }
    pages = first_load.pages(Path(os.path.normpath(folder)), program)
    inline = {
        page.name: [_asset(f"the inline code of {page.name}", *each) for each in page.inline]
        for page in pages
    }
    # A build that is all in one HTML file is not one of no size.
    whole = list(assets.values()) or [each for its in inline.values() for each in its]
    for each in whole:
        job.log(f"{each.name}: {each.sizes['']} B, {each.sizes['gzip']} B gzipped")
    groups = {
        "": {"": whole},
        "chunk": {each.name: [each] for each in whole} or {"": []},
        "initial": {
            f"the page {page.name}": [*(assets[f] for f in page.files & assets.keys()), *its]
            for page, its in zip(pages, inline.values(), strict=True)
        },
    }
    measures, samples = {}, list[Sample]()
    for size in (each for each in SIZES if groups[each.part]):
        totals = {name: _total(its, size) for name, its in groups[size.part].items()}
        worst = max(totals, key=totals.__getitem__)
        measures[size.name] = totals[worst]
        if size.name in job.settings.wanted:
            page = f", in {worst}" if size.part == "initial" else ""
            samples += _samples(job, size, groups[size.part][worst], page)
    is_missed = any(each.name in job.settings.wanted for each in SIZES if not groups[each.part])
    where = os.path.relpath(folder, job.settings.root)
    return Evidence(
        measures=measures,
        samples=tuple(samples) or None,
        # Safe: a bar on the initial size stays unmeasured.
        notes=(Fault(_UNKNOWN_PAGES),) if is_missed else (),
        examined=f"{measures['bundle_size'] / 1000:,.1f} kB of script and style in {where}",
    )


def _asset(name: str, suffix: str, content: bytes) -> _Asset:
    sizes = {"": len(content), "gzip": len(gzip.compress(content, 6, mtime=0))}
    return _Asset(name, "css" if suffix == ".css" else "js", sizes)


def _total(assets: Sequence[_Asset], size: Size) -> int:
    return sum(each.sizes[size.encoding] for each in assets if size.language in ("", each.language))


def _samples(job: Job, size: Size, assets: Sequence[_Asset], page: str) -> Iterator[Sample]:
    """Yield the files that add to a size. They are no source, so the package stands for them."""
    place = Location(join_path(job.check.cwd, "package.json"))
    for each in assets:
        if value := _total([each], size):
            yield Sample(size.name, value, place, f"{each.name} has {value / 1000:,.1f} kB{page}")
