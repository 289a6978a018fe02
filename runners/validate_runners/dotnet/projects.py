"""Solutions and projects, as far as their files tell without running MSBuild."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from validate_core.api import Change, Tree, folder_of, is_within, join_path
from validate_runners.common.builds.modules import FIXTURE_PATH, Build, Module, referenced_by_path
from validate_runners.common.builds.sources import blank_comments_and_strings
from validate_runners.dotnet.filenames import PROJECT_ENDINGS, SUFFIXES

_SHARED = ("Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props")
_REFERENCE = re.compile(r"""<ProjectReference\b[^>]*?\bInclude\s*=\s*["']([^"']+)[^>]*>""")
_IMPORT = re.compile(r"""<Import\b[^>]*?\bProject\s*=\s*["']([^"']+)""")
_HERE = re.compile(r"\$\((MSBuildThisFileDirectory|MSBuildProjectDirectory|ProjectDir)\)/?")
_MEMBER = re.compile(r'"([^"\n]+\.(?:cs|fs|vb)proj)"')
_TEST_SDK = re.compile(
    r"""["'](Microsoft\.NET\.Test\.Sdk|MSTest(\.Sdk[^"']*|\.TestAdapter)?|NUnit3TestAdapter|TUnit"""
    r"""|xunit\.v3|xunit\.runner\.visualstudio)["']|<IsTestProject>\s*true""",
    re.IGNORECASE,
)
_TEST = re.compile(
    r"(?:^|[{};\]])\s*(?:\[<?|<)(?:[^\]\n]*,\s*)?(?:[\w.]+\.)?"
    r"(?:\w*Fact|\w*Theory|Test|TestCase|TestCaseSource|\w*TestMethod)(?:Attribute)?\s*[\](,>]",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Project(Module):
    #: The solution through which it is built; None if it is in none.
    solution: str | None = None
    #: The projects that it references, which MSBuild builds with it.
    references: frozenset[str] = frozenset()
    is_test: bool = False
    #: Its own file's text and that of the files that it imports, less the comments.
    settings: str = field(default="", compare=False)

    @property
    def assembly(self) -> str:
        stem = posixpath.splitext(posixpath.basename(self.file))[0]
        name = self.value("AssemblyName").replace("$(MSBuildProjectName)", stem)
        return name if name and "$(" not in name else stem

    def value(self, name: str) -> str:
        """Return the nearest value of a property, whatever its condition."""
        found = re.search(rf"<{name}\b[^>]*>([^<]*)<", self.settings, re.IGNORECASE)
        return found[1].strip() if found else ""


@functools.lru_cache(maxsize=8)
def builds(tree: Tree) -> Sequence[Build[Project]]:
    """Return a build for each topmost folder with a solution, and one for the other projects."""
    folders = {folder_of(path) for path in _solutions(tree, ".")}
    tops = sorted(f for f in folders if not any(o != f and is_within(f, o) for o in folders))
    found = [build_at(tree, folder) for folder in tops]
    taken = {project.key for build in found for project in build.modules}
    if loose := [path for path in _project_files(tree, ".") if path not in taken]:
        folder = posixpath.commonpath([posixpath.dirname(path) for path in loose]) or "."
        found.append(_build(tree, folder, dict.fromkeys(loose)))
    return [build for build in found if build.modules]


def build_for(tree: Tree, folder: str, *, declared: bool) -> Build[Project]:
    """Return the build of a check. A declared check has every project in its folder."""
    detected = (build for build in builds(tree) if build.folder == folder and not declared)
    return next(detected, None) or build_at(tree, folder)


@functools.lru_cache(maxsize=64)
def build_at(tree: Tree, folder: str) -> Build[Project]:
    members = {path: _members(tree, path) for path in _solutions(tree, folder)}
    solution_of: dict[str, str | None] = {}
    for solution in sorted(members, key=lambda path: (-len(members[path]), path)):
        solution_of = dict.fromkeys(members[solution], solution) | solution_of
    return _build(tree, folder, dict.fromkeys(_project_files(tree, folder)) | solution_of)


def tested_at_base(change: Change, folder: str) -> set[str]:
    """Return the base's test projects, if the change edits a file that decides which they are."""
    endings = (*PROJECT_ENDINGS, ".props", ".targets")
    if not change.base or not any(path.endswith(endings) for path in change.paths):
        return set()
    moved = {file.old_path: file.path for file in change.files}
    before = build_at(change.base_tree, folder).modules
    return {moved.get(project.file, project.file) for project in before if project.is_test}


def contains_tests(tree: Tree, path: str) -> bool:
    if not path.endswith(SUFFIXES) or not _TEST.search(source := tree.read_source(path)):
        return False
    code = blank_comments_and_strings(source)
    kinds = re.findall(r"\b(abstract\s+)?(?:partial\s+)?class\s", code)
    return bool(_TEST.search(code)) and not (kinds and all(kinds))


def _build(tree: Tree, folder: str, solution_of: dict[str, str | None]) -> Build[Project]:
    """Return the build of these projects and of all that they reference."""
    known = tree.named(*(f"*{ending}" for ending in PROJECT_ENDINGS))
    projects: dict[str, Project] = {}
    pending = list(solution_of)
    while pending:
        if (path := pending.pop()) not in projects:
            projects[path] = _project(tree, path, solution_of.get(path), known)
            pending += projects[path].references
    listed = [projects[path] for path in sorted(projects)]
    return Build(folder, tuple(replace(p, uses=_uses(p, listed)) for p in listed))


def _project(tree: Tree, path: str, solution: str | None, known: Sequence[str]) -> Project:
    texts = {file: _text(tree, file) for file in _with_imports(tree, path)}
    references: set[str] = set()
    for file, text in texts.items():
        for include in _REFERENCE.findall(text):
            for declared_path in include.split(";"):
                references.update(_referenced(declared_path, path, file, known))
    own, settings = texts[path], "\n".join(texts.values())
    project = Project(
        path, folder_of(path), path, solution=solution, references=frozenset(references - {path})
    )
    # A shared file often sets up tests under a condition on the project's name.
    is_named_so = re.search(r"(Tests?|Specs?)\.\w+proj$", path) and _TEST_SDK.search(settings)
    is_test = bool(_TEST_SDK.search(own) or is_named_so)
    is_test &= not re.search(r"<IsTestProject>\s*false", own, re.IGNORECASE)
    return replace(project, is_test=is_test, settings=settings)


def _referenced(declared_path: str, project: str, file: str, known: Sequence[str]) -> list[str]:
    """Resolve a reference. If a property hides the folder, any project of that name may be it."""
    normalized = declared_path.strip().replace("\\", "/")
    base = file if "MSBuildThisFileDirectory" in normalized else project
    path = join_path(folder_of(base), _HERE.sub("", normalized)).lower()
    if exact := [other for other in known if other.lower() == path]:
        return exact
    name = re.split(r"[/)]", path)[-1]
    return [p for p in known if "$(" in path and posixpath.basename(p).lower() == name]


def _uses(project: Project, projects: Sequence[Project]) -> frozenset[str]:
    includes = _REFERENCE.findall(project.settings)
    if any(re.search(r"\*|[$@]\([^/\\]*\)(\.\w+)?$", each) for each in includes):
        return frozenset(other.key for other in projects) - {project.key}
    linked = referenced_by_path(_REFERENCE.sub("", project.settings), projects)
    return (project.references | linked) - {project.key}


def _with_imports(tree: Tree, path: str) -> Iterator[str]:
    """Yield `path`, the shared files above it, and what these import by a plain path."""
    pending, folder = [path], path
    while folder != ".":
        folder = folder_of(folder)
        pending += [join_path(folder, name) for name in _SHARED]
    seen: set[str] = set()
    for file in pending:
        if file in tree and file not in seen:
            seen.add(file)
            yield file
            imports = (each.replace("\\", "/") for each in _IMPORT.findall(_text(tree, file)))
            pending += [join_path(folder_of(file), _HERE.sub("", each)) for each in imports]


@functools.lru_cache(maxsize=4096)
def _text(tree: Tree, path: str) -> str:
    content = tree.read_bytes(path)
    is_utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = content.decode("utf-16", "replace") if is_utf16 else tree.read_source(path)
    return re.sub(r"(?s)<!--.*?-->", "", text)


def _members(tree: Tree, solution: str) -> list[str]:
    listed = _MEMBER.findall(_text(tree, solution))
    paths = (join_path(folder_of(solution), each.replace("\\", "/")) for each in listed)
    return [path for path in paths if path in tree]


def _solutions(tree: Tree, folder: str) -> list[str]:
    return _find_files(tree, folder, "*.sln", "*.slnx")


def _project_files(tree: Tree, folder: str) -> list[str]:
    """Return the project files, less `dotnet new` templates, which need not compile."""
    templates = [folder_of(folder_of(p)) for p in tree.ending_in(".template.config/template.json")]
    paths = _find_files(tree, folder, *(f"*{ending}" for ending in PROJECT_ENDINGS))
    return [p for p in paths if not any(t != "." and is_within(p, t) for t in templates)]


def _find_files(tree: Tree, folder: str, *patterns: str) -> list[str]:
    """Return matching files outside fixtures. In .NET, `src/test` holds real projects."""
    return [
        path
        for path in tree.named(*patterns)
        if is_within(path, folder) and not FIXTURE_PATH.search(path.replace("src/", ""))
    ]
