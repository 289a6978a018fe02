"""Finds versions in the docs that disagree with a manifest, such as `pyproject.toml`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from validate_core.api import Diagnostic, InputError, Tree, folder_of, is_within, settings
from validate_plugins.docs.pages import Page
from validate_plugins.docs.project import ProjectFiles, is_vendored_or_test

_NUMBER = r"v?(\d{1,9}(?:\.\d{1,9}){0,3})(?![\w-]|\.\d)"
_MANIFESTS = ("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "requirements.txt")
_CURRENT = re.compile(
    rf"(?:\b(?:current|latest) (?:version|release)(?: is|:)?|^version ?[:|]) +{_NUMBER}", re.I
)
_OR_LATER = r"(\.x)?( ?\+| (or|and) (later|newer|higher|above|greater|up))"
_NEEDS = re.compile(r"\b(requir\w+|needs?|prerequisites?|supports?|minimum|runs on)\b", re.I)
_USES = re.compile(
    r"\b(uses|built (on|with)|stack|depends on|dependencies|pinned|requires)\b", re.I
)
# A sentence about a feature, another release or a condition doesn't state the project's version.
_QUALIFIED = re.compile(
    r"\b(if|when|since|until|before|after|from|was|were|added|removed|dropped|not|older|only|e\.g"
    r"|example|feature|option|previous\w*|upgrad\w+|migrat\w+|your|recommend\w*|develop\w*)\b",
    re.IGNORECASE,
)


class DeclaredVersion(NamedTuple):
    kind: Literal["own", "runtime", "dependency"]
    name: str
    #: As the manifest spells it, such as ">=3.11" or "^18.2.0".
    constraint: str
    manifest: str

    @property
    def lowest(self) -> str | None:
        numbers = re.findall(rf"(?<![<!\d.])(?<![<!]=)(?<!< ){_NUMBER}", self.constraint)
        return min(numbers, key=_parts, default=None)


def disagreeing(pages: Sequence[Page], project: ProjectFiles) -> Iterator[Diagnostic]:
    manifests = [path for path in project.tree.named(*_MANIFESTS) if not is_vendored_or_test(path)]
    by_manifest = {path: list(_declared_versions(path, project.tree)) for path in manifests}
    for page in pages:
        declared: list[DeclaredVersion] = []
        for manifest in _nearest_manifests(page, manifests):
            declared += by_manifest[manifest]
        yield from _disagreements(page, declared)


def _nearest_manifests(page: Page, manifests: Sequence[str]) -> list[str]:
    above = [path for path in manifests if is_within(page.path, folder_of(path))]
    nearest = max(map(folder_of, above), key=lambda f: (f != ".", len(f)), default=None)
    return [path for path in above if folder_of(path) == nearest]


def _disagreements(page: Page, declared: Sequence[DeclaredVersion]) -> Iterator[Diagnostic]:
    own = [version for version in declared if version.kind == "own"]
    constrained = [version for version in declared if version.constraint]
    for version in constrained:
        # Two manifests in one folder may state the same thing, and the page may follow either.
        alternatives = [other for other in constrained if other.kind == version.kind]
        if version.kind != "own":
            alternatives = [other for other in alternatives if other.name == version.name]
        for line, quoted, number in _claims(page, version, own):
            if not any(_agrees(number, other) for other in alternatives):
                stated = f"{version.manifest}, which has `{version.constraint}`"
                message = f"`{quoted}` disagrees with {stated}"
                yield page.diagnostic("wrong-version", line, quoted, message)


def _claims(
    page: Page, version: DeclaredVersion, own: Sequence[DeclaredVersion]
) -> Iterator[tuple[int, str, str]]:
    """Yield the line, the words and the number of each statement about `version`."""
    spellings = r"Node(?:\.?js)?" if version.name == "node" else re.escape(version.name)
    name = rf"(?<![\w/@.-]){spellings}"
    if version.kind == "own":
        pin = re.compile(rf"\b(?:install|add|i)\b.*?({name}(?:\[\S*\])?(?:==|@){_NUMBER})")
        for line, text in enumerate(page.lines, 1):
            if (found := pin.search(text)) and not _QUALIFIED.search(text):
                yield line, found[1], found[2]
        cue, stated = None, _CURRENT
    elif version.kind == "runtime":
        floor = rf"(?=(?:>=|≥) ?|v?[\d.]+{_OR_LATER})(?:(?:>=|≥) ?)?"
        cue, stated = None, re.compile(rf"{name} ?{floor}{_NUMBER}", re.IGNORECASE)
    else:
        cue, stated = _USES, re.compile(rf"{name}(?: \| | |==|@){_NUMBER}", re.IGNORECASE)
    if version.kind != "own" and version.name not in page.text.lower():
        return
    for passage in page.passages:
        text = passage.text.replace("`", "")
        for sentence in re.split(r"(?<=[.!?])\s", text):
            found, context = stated.search(sentence), f"{passage.lead_in}\n{sentence}"
            if not found or _QUALIFIED.search(sentence) or (cue and not cue.search(context)):
                continue
            if version.kind != "own" and any(_names_another_release(sentence, o) for o in own):
                continue
            if version.kind == "runtime" and not _is_of_whole_project(page, context):
                continue
            # Deep in a manual, a floor is that of one feature.
            is_floor = version.kind == "dependency" and re.match(_OR_LATER, sentence[found.end() :])
            if (version.kind == "own" or is_floor) and not _is_front_page(page):
                continue
            number = found.groups()[-1]
            yield page.line_of(number, passage.line, passage.end_line), found[0], number


def _names_another_release(sentence: str, own: DeclaredVersion) -> bool:
    release = re.search(rf"(?i)\b(?:{re.escape(own.name)}|^version) {_NUMBER}", sentence)
    return bool(release and not (own.constraint and _agrees(release[1], own)))


def _is_front_page(page: Page) -> bool:
    return bool(re.search(r"(?i)(^|/)(readme|index|install\w*|claude|agents)\.\w+$", page.path))


def _is_of_whole_project(page: Page, context: str) -> bool:
    is_start = _is_front_page(page) or re.search(r"(?i)install|start|setup|requirem", page.path)
    return bool(is_start and (_NEEDS.search(context) or "install" in context.lower()))


def _agrees(number: str, version: DeclaredVersion) -> bool:
    if version.lowest is None:
        return True
    message, lowest = _parts(number), _parts(version.lowest)
    shared = min(len(message), len(lowest))
    if message[:shared] == lowest[:shared]:
        return True
    if version.kind != "dependency" or message < lowest:
        return False
    # Above the lowest, a range may still allow it.
    if version.constraint[0] in "^~" and "|" not in version.constraint:
        return message[0] == lowest[0]
    return bool(re.search(r"[>|*x]", version.constraint))


def _parts(number: str) -> tuple[int, ...]:
    return tuple(map(int, number.split(".")))


def _declared_versions(path: str, tree: Tree) -> Iterator[DeclaredVersion]:
    text = tree.read_source(path)
    if path.endswith("go.mod"):
        yield from (
            DeclaredVersion("runtime", "go", go, path) for go in re.findall(r"(?m)^go (\S+)", text)
        )
        return
    if path.endswith(".txt"):
        yield from _requirements(text.split("\n"), path)
        return
    try:
        data = settings.parse_json(text) if path.endswith(".json") else settings.parse_toml(text)
    except ValueError as error:
        # Safe: below the root it may be a template's, and it states no version to differ from.
        if "/" in path:
            return
        line = re.search(r"line (\d+)", str(error))
        raise InputError(f"can't be read: {error}", path, int(line[1]) if line else None) from None
    own = (
        settings.table(data, "project")
        or settings.table(data, "package")
        or settings.table(data, "tool", "poetry")
    )
    own = own or settings.table(data)
    needs = {**settings.table(own, "devDependencies"), **settings.table(own, "dependencies")}
    runtimes = {
        "python": own.get("requires-python") or needs.pop("python", None),
        "node": settings.table(own, "engines").get("node"),
        "rust": own.get("rust-version"),
    }
    version = str(own.get("version"))
    # A release tool fills in 0.0.0, and a pre-release is not what the docs install.
    is_release = re.fullmatch(_NUMBER, version) and re.search("[1-9]", version)
    yield DeclaredVersion("own", str(own.get("name")), version if is_release else "", path)
    yield from (
        DeclaredVersion("runtime", n, v, path) for n, v in runtimes.items() if isinstance(v, str)
    )
    for name, constraint in needs.items():
        if isinstance(constraint, str) and re.match(r"[\^~>=\d]", constraint):
            yield DeclaredVersion("dependency", name.lower(), constraint, path)
    if isinstance(listed := own.get("dependencies"), list):
        yield from _requirements(listed, path)


def _requirements(lines: Sequence[object], path: str) -> Iterator[DeclaredVersion]:
    for line in lines:
        if found := re.match(r"([\w.-]+)(?:\[.*\])? *([=~>][^;#]+)", str(line)):
            yield DeclaredVersion("dependency", found[1].lower(), found[2].strip(), path)
