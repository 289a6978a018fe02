"""Finds names of functions, classes and modules that the code no longer has."""

from __future__ import annotations

import builtins
import re
import sys
from collections.abc import Iterator, Sequence

from validate_core.api import Diagnostic, folder_of, looks_like_test
from validate_plugins.docs.pages import CodeSpan, Page
from validate_plugins.docs.project import ProjectFiles, is_vendored_or_test

_SOURCES = (".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".java", ".cs", ".go", ".rs")
_SYMBOL = re.compile(r"[@.]?((?:[A-Za-z_]\w*\.)*)([A-Za-z_]\w{2,})(\(.*\))?")
_IN_FILE = re.compile(r"([\w./-]+\.\w+)::?([A-Za-z_]\w+)(?:\(\))?")
_LOOKS_LIKE_CODE = re.compile(r"[a-zA-Z0-9]_[a-zA-Z]|[a-z][A-Z]|^[A-Z][a-z]")
_DEFINITION = re.compile(
    r"\b(?:def|class|function\*?|interface|enum|struct|record|trait|fn|func(?: \([^()]*\))?) +(\w+)"
    r"|^(?:export )?(?:const|let|var|type) +(\w+) *(?:[:<]|struct|interface|=(?! *require))"
    r"|^([A-Z][A-Z0-9_]+) *[:=]"
    r"|^\s*(?:public|protected|internal) [\w<>\[\],.? ]{1,200} (\w+) *\("
)
_IMPORT = re.compile(r"(?m)^ *(?:>>> )?(?:from ([\w.]+) )?import (\([\w\s,.]*\)|[\w., ]+)")
_OF_ANOTHER = re.compile(r"['’]s? …|\b(unlike|similar|equivalent|same as|as in|from)\b", re.I)
_OPEN_ENDED = re.compile(r"import \*|__getattr__|globals\(\)|locals\(\)|sys\.modules|__path__")


def missing(pages: Sequence[Page], project: ProjectFiles) -> Iterator[Diagnostic]:
    packages = _PythonPackages(project)
    suspects: list[tuple[Page, CodeSpan, str]] = []
    for page in pages:
        yield from _missing_imports(page, packages)
        for span in (span for span in page.spans if not span.is_past):
            if why_missing := _why_missing_from_module(span.code, project, packages):
                yield page.diagnostic(
                    "missing-symbol", span.line, span.code, f"`{span.code}`: {why_missing}"
                )
            elif name := _unknown_name(span.code, page, project):
                suspects.append((page, span, name))
    defined_in = _former_definitions({name for _, _, name in suspects}, project)
    for page, span, name in suspects:
        if name in defined_in:
            message = f"`{span.code}` no longer exists: {defined_in[name]} once defined `{name}`"
            yield page.diagnostic("missing-symbol", span.line, span.code, message)
        elif _is_call_of_ours(span) and name not in page.example_text:
            message = f"`{span.code}` does not exist: no code has `{name}`"
            yield page.diagnostic("missing-symbol", span.line, span.code, message)


def _is_call_of_ours(span: CodeSpan) -> bool:
    """Return whether the span plainly says that a function with a distinctive name exists."""
    is_call = re.fullmatch(r"[a-z][a-z0-9]*[_A-Z]\w+\(.*\)", span.code)
    return bool(is_call and not span.is_hedged and not _OF_ANOTHER.search(span.sentence))


def _unknown_name(code: str, page: Page, project: ProjectFiles) -> str | None:
    """Return the name in `code` if it looks like a symbol and no file has it, else None."""
    symbol = _SYMBOL.fullmatch(code)
    if not symbol:
        return None
    owner, name = symbol[1].partition(".")[0], symbol[2]
    if not (symbol[3] or _LOOKS_LIKE_CODE.search(name)) or name in project.words:
        return None
    # `OrderQueue` may be the prose's word for an `orderQueue`.
    is_phrase = not symbol[3] and not name[1:].islower()
    if is_phrase and name[0].lower() + name[1:] in project.words:
        return None
    if hasattr(builtins, name) or owner in sys.stdlib_module_names:
        return None
    # The page's own example may define it.
    return None if name in _defined_in(page.example_text.split("\n")) else name


def _defined_in(lines: Sequence[str]) -> set[str]:
    return {"".join(groups) for line in lines for groups in _DEFINITION.findall(line[:400])}


def _former_definitions(names: set[str], project: ProjectFiles) -> dict[str, str]:
    """Return the file that once defined each of `names`, where the history shows one."""
    defined_in: dict[str, str] = {}
    for path, line in project.past_lines(names, _SOURCES):
        if not (
            looks_like_test(path)
            or is_vendored_or_test(path)
            or re.match("examples?/|docs?/", path)
        ):
            for name in _defined_in([line]) & names:
                defined_in.setdefault(name, path)
    return defined_in


def _why_missing_from_module(
    code: str, project: ProjectFiles, packages: _PythonPackages
) -> str | None:
    """Return why a name such as `shop.cart.total()` or `cart.py::total` is missing, or None."""
    if (placed := _IN_FILE.fullmatch(code)) and placed[1] in project.tree:
        has_it = _has_word(project.tree.read_source(placed[1]), placed[2])
        is_source = placed[1].endswith(_SOURCES) and not re.fullmatch(r"L\d+", placed[2])
        return f"{placed[1]} has no `{placed[2]}`" if is_source and not has_it else None
    symbol = _SYMBOL.fullmatch(code)
    if not symbol or not symbol[1] or code[0] == ".":
        return None
    dotted = symbol[1] + symbol[2]
    # Without a call or a capital it may be a file, a host or a setting, unless it was a module.
    is_code = symbol[3] or symbol[2][0].isupper() or packages.was_module(dotted)
    why_missing = packages.why_missing(dotted) if is_code else None
    return why_missing if why_missing and dotted not in project.code else None


def _missing_imports(page: Page, packages: _PythonPackages) -> Iterator[Diagnostic]:
    for fence, _ in page.examples:
        if fence.language not in ("python", "py", "python3", "pycon"):
            continue
        for number, dotted in _imports(fence.content):
            if why_missing := packages.why_missing(dotted):
                message = f"the example imports `{dotted}`, but {why_missing}"
                yield page.diagnostic("missing-symbol", fence.line + number, dotted, message)


def _imports(code: str) -> Iterator[tuple[int, str]]:
    """Yield the line and the full name of each import."""
    code = re.sub(r"#.*", "", code)
    for statement in _IMPORT.finditer(code):
        for name in re.finditer(r"(\w[\w.]*)(?: +as +\w+)?", statement[2]):
            line = code.count("\n", 0, statement.start(2) + name.start()) + 1
            yield line, ".".join(filter(None, (statement[1], name[1])))


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"\b{re.escape(word)}\b", text))


class _PythonPackages:
    """The repository's top-level Python packages, read as text."""

    def __init__(self, project: ProjectFiles) -> None:
        self._project = project
        folders = {folder_of(path) for path in project.tree.named("__init__.py")}
        self._folders = {
            folder.rpartition("/")[2]: folder
            for folder in sorted(folders, reverse=True)
            if folder_of(folder) in (".", "src") and not looks_like_test(f"{folder}/")
        }

    def was_module(self, dotted: str) -> bool:
        top, *rest = dotted.split(".")
        path = "/".join([self._folders.get(top, "/"), *rest])
        return top in self._folders and not self._project.deleted.isdisjoint((path, f"{path}.py"))

    def why_missing(self, dotted: str) -> str | None:
        """Return why `dotted` can't be imported. Return None if it can, or if that is unknown."""
        tree, (top, *rest) = self._project.tree, dotted.split(".")
        if top not in self._folders:
            return None
        path = self._folders[top]
        while rest and (f"{path}/{rest[0]}.py" in tree or tree.under(f"{path}/{rest[0]}")):
            path += f"/{rest.pop(0)}"
        file = f"{path}.py" if f"{path}.py" in tree else f"{path}/__init__.py"
        source = tree.read_source(file)
        if not rest or _has_word(source, rest[0]) or tree.named(f"{rest[0]}.*"):
            return None
        if _OPEN_ENDED.search(source) and rest[0] in self._project.words:
            return None
        is_generated = self._project.ignored([f"{path}/{rest[0]}.py"])
        return None if is_generated else f"{file.removesuffix('/__init__.py')} has no `{rest[0]}`"
