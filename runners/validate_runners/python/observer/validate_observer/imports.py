"""Makes the project's modules come from the files under test, and its tools from elsewhere."""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder

from .plan import PLAN, is_installed, is_project_file, is_under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

_BUILT = (*EXTENSION_SUFFIXES, "version.py", "version__.py", "_pb2.py", "_pb2_grpc.py")


class ProjectFinder:
    """An import finder that asks the other finders, and corrects their answers."""

    def __init__(self) -> None:
        #: The folders that the environment put on the path, as opposed to a test.
        self._given = set(sys.path) - (
            set(os.environ.get("PYTHONPATH", "").split(os.pathsep)) - set(PLAN["pythonpath"])
        )
        #: For each corrected package, the folder that it would have come from.
        self._displaced: dict[str, str] = {}
        self._asking: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        watched = name in PLAN["modules"] or name in PLAN["tools"] or top in self._displaced
        if name in self._asking or not (watched or (path is None and _in_copy())):
            return None
        spec = self._ask_others(name, path, target)
        if spec is None:
            return self._built_file(name) if top != name and top in self._displaced else None
        if not spec.has_location or not spec.origin:
            return spec
        if name in PLAN["tools"] and is_project_file(spec.origin):
            return PathFinder.find_spec(
                name, [p for p in sys.path if not is_project_file(_real(p))]
            )
        return self._corrected(name, spec) if top == name or name in PLAN["modules"] else spec

    def _ask_others(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None
    ) -> ModuleSpec | None:
        self._asking.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            return next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)
        finally:
            self._asking.discard(name)

    def _corrected(self, name: str, spec: ModuleSpec) -> ModuleSpec:
        found = os.path.dirname(spec.origin or "")
        if spec.submodule_search_locations is not None:
            found = os.path.dirname(found)
        homes = self._homes(name, found)
        if not homes:
            return spec
        corrected = PathFinder.find_spec(name, homes)
        if corrected is None:
            if (spec.origin or "").endswith(_BUILT):
                return spec
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        self._displaced[name] = found
        return corrected

    def _homes(self, name: str, found: str) -> list[str]:
        """Return the folders that the module belongs in, or none if it was found in one."""
        homes: list[str] = PLAN["modules"].get(name, [])
        if _real(found) in homes:
            return []
        if (moved := _moved(found)) != found:
            return [moved]
        if is_installed(found):
            return homes if homes and _is_our_copy(name, found) else []
        chosen_by_test = found not in self._given and _real(found) in map(_real, sys.path)
        return [] if chosen_by_test else homes

    def _built_file(self, name: str) -> ModuleSpec | None:
        """Return the spec of a built module, which exists only in the installed copy."""
        parents = name.split(".")[:-1]
        spec = PathFinder.find_spec(name, [os.path.join(self._displaced[parents[0]], *parents)])
        return spec if spec and (spec.origin or "").endswith(_BUILT) else None


def install() -> None:
    sys.path[:] = map(_moved, sys.path)
    sys.meta_path.insert(0, ProjectFinder())


def move_first() -> None:
    """Move our finder ahead of pytest's."""
    sys.meta_path.sort(key=lambda finder: not isinstance(finder, ProjectFinder))


def foreign_modules() -> dict[str, str]:
    """Return the project's modules that were loaded from elsewhere, with their files."""
    found = {}
    for name in PLAN["modules"]:
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if not isinstance(file, str) or is_project_file(_real(file)) or file.endswith(_BUILT):
            continue
        folder, base = os.path.split(file)
        home = os.path.dirname(folder) if base.startswith("__init__.") else folder
        if _real(home) in PLAN["modules"][name]:
            continue  # The repository's own file is a link.
        if not is_installed(file) or _is_our_copy(name, os.path.dirname(file)):
            found[name] = file
    return found


def _in_copy() -> bool:
    return bool(PLAN["root"] != PLAN["origin"])


def _real(path: str) -> str:
    return os.path.realpath(path or ".")


def _moved(folder: str) -> str:
    """Return the scratch copy's counterpart of a folder of the user's work tree."""
    if not _in_copy() or not os.path.isabs(folder) or is_installed(folder):
        return folder
    real = _real(folder)
    if not is_under(real, PLAN["origin"]) or is_under(real, PLAN["root"]):
        return folder
    # An interpreter, or validate itself, may be kept inside the work tree.
    if is_under(real, _real(sys.base_prefix)) or is_under(__file__, folder + "/validate_observer"):
        return folder
    return str(PLAN["root"] + real[len(PLAN["origin"]) :])


def _is_our_copy(name: str, folder: str) -> bool:
    """Return whether the installed module was built from this repository."""
    packages = folder[: folder.rindex("-packages") + len("-packages")]
    if name.lower().replace(".", "_") in PLAN["distributions"]:
        return True
    starts = tuple(name.replace(".", "/") + end for end in ("/", ".py,"))
    for entry in os.listdir(packages):
        info = os.path.join(packages, entry)
        ours = entry.partition("-")[0].lower().replace(".", "_") in PLAN["distributions"]
        local = ours or '"dir_info"' in _text(info + "/direct_url.json")
        if local and any(line.startswith(starts) for line in _text(info + "/RECORD").split("\n")):
            return True
    return False


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""  # Safe: most packages have no such record.
