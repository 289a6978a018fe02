"""What a Python project offers to code outside its repository."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from validate_core.api import Tree, folder_of, join_path, syntax
from validate_runners.common.products import may_start_product, project_of

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_PACKAGED = r"(?m)^\[(build-system|project|tool\.poetry|metadata)\]|\bsetup\("
_NOT_PACKAGED = r"(?m)^package(-mode)? *= *false"
_HAS_COMMANDS = r"(console|gui)[_-]scripts|(?m:^\[(project|tool\.poetry)\.scripts\]|^scripts *=)"
_SERVES = (
    rb"(?m)^(app|api|application)\b.*= *[\w.]*(Flask|FastAPI|Starlette|Quart|Sanic|_application)\("
    rb"|^def (create_app|lambda_handler)\("
)
_STARTS = rb"(?m)^if __name__ *==|^main\(\)|^if [\"']__main__"
_ENTRY_FILE = r"(^|/)(__main__|manage|[aw]sgi)\.py$|^(src/|app/)?(main|app|server|cli)\.py$"
_LISTED = r"(?m)^__all__\b[^=\n]*[=(]\s*[\[(]([^\])]*)"
_IMPORTED = r"(?m)^\s*from\s+(\S+)\s+import\s+(\([^)]*|.*)"

#: A command is packaged like a library, but most of its public names are its own.
_Kind = Literal["library", "command", "application"]


class Exports:
    def __init__(self, tree: Tree, sources: Sequence[syntax.Source]) -> None:
        self._tree = tree
        self._projects = {folder_of(path) for path in tree.named(*_MANIFESTS, "manage.py")}
        self._sources: dict[str, list[syntax.Source]] = defaultdict(list)
        for source in sources:
            self._sources[project_of(source.path, self._projects)].append(source)
        self._kinds = {project: self._kind(project) for project in self._sources}
        self._declared = {project: self._declared_names(project) for project in self._sources}

    def has(self, source: syntax.Source, name: str, owner: str) -> bool:
        """Return whether a function, or a method of the class `owner`, is exported."""
        project = project_of(source.path, self._projects)
        kind, declared = self._kinds[project], self._declared[project]
        if kind == "application" or (name.startswith("_") and name not in declared):
            return False
        if (owner or name) in declared:
            return True
        if kind == "command":
            return source.path.endswith("__init__.py") or (owner or name) in self._documented
        # A library may hand out an object of any class.
        return bool(owner) or not (_is_private(source.path) or b"\n__all__" in source.content)

    def _kind(self, project: str) -> _Kind:
        manifests = "\n".join(self._tree.read_source(join_path(project, n)) for n in _MANIFESTS)
        starters = [each for each in self._sources[project] if may_start_product(each.path)]
        is_packaged = re.search(_PACKAGED, manifests) and not re.search(_NOT_PACKAGED, manifests)
        if any(re.search(_SERVES, each.content) for each in starters):
            return "application"
        if is_packaged and re.search(_HAS_COMMANDS, manifests):
            return "command"
        # `[project]` alone may only list an application's dependencies.
        if is_packaged and re.search(r"\[build-system\]|\bsetup\(", manifests):
            return "library"
        # Loose modules that nothing packages or lists offer nothing to others.
        sources = self._sources[project]
        is_offered = any(s.path.endswith("__init__.py") or b"__all__" in s.content for s in sources)
        if not (is_packaged or is_offered):
            return "application"
        # Code that nothing starts can only be there to be imported.
        is_started = any(
            re.search(_ENTRY_FILE, each.path) or re.search(_STARTS, each.content)
            for each in starters
        )
        return "application" if is_started else "library"

    def _declared_names(self, project: str) -> set[str]:
        """Return the names in each `__all__`, and those that packages import for their users."""
        names: set[str] = set()
        starred = set()
        is_library = self._kinds[project] == "library"
        for source in self._sources[project]:
            text = source.content.decode()
            names.update(re.findall(r"\w+", " ".join(re.findall(_LISTED, text))))
            if source.path.endswith("__init__.py") or (is_library and not _is_private(source.path)):
                for module, imported in re.findall(_IMPORTED, text):
                    words = re.findall(r"\w+", imported)
                    names.update(word for word in words if not word.startswith("_"))
                    if imported.startswith("*"):
                        starred.add(f"{module.rpartition('.')[2]}.py")
        for source in self._sources[project]:
            if source.path.rpartition("/")[2] in starred and b"\n__all__" not in source.content:
                defined = r"(?m)^(?:async def|def|class) ([^\W_]\w*)"
                names.update(re.findall(defined, source.content.decode()))
        return names

    @functools.cached_property
    def _documented(self) -> set[str]:
        pages = self._tree.named("README*", "*.rst")
        pages += [path for path in self._tree.named("*.md") if re.search(r"(^|/)docs?/", path)]
        text = "\n".join(map(self._tree.read_source, pages))
        as_code = re.findall(r"(?:[`.]|import |:: )(\w+)|\b(\w+)\(", text)
        return {word for pair in as_code for word in pair}


def _is_private(path: str) -> bool:
    return bool(re.search(r"(^|/)_(?!_init__)", path))
