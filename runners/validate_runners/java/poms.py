"""Maven builds, as far as their POMs tell without running Maven."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from validate_core.api import InputError, Tree, folder_of, is_within, join_path, parse_xml
from validate_runners.common.builds.modules import FIXTURE_PATH, Build, referenced_by_path
from validate_runners.java.sources import JvmModule

PLUGINS = {
    "checkstyle": "maven-checkstyle-plugin",
    "pmd": "maven-pmd-plugin",
    "spotbugs": "spotbugs-maven-plugin",
    "spotless": "spotless-maven-plugin",
}
_PROPERTY = re.compile(r"\$\{([^}]+)\}")


@dataclass(frozen=True)
class Pom(JvmModule):
    #: Its own document, then those of its parents in the repository.
    documents: tuple[Element, ...] = field(default=(), compare=False)
    #: Only a profile lists it, so a run may not include it.
    optional: bool = False

    def plugins(self, artifact: str, *, managed: bool = False) -> list[Element]:
        """Return the declarations of a plugin that apply to this module, nearest first."""
        paths = ["build/plugins/plugin"]
        if managed:
            paths.append("build/pluginManagement/plugins/plugin")
        found = []
        for document, path in itertools.product(self.documents, paths):
            for plugin in document.iterfind(path):
                applies = document is self.documents[0] or _text(plugin, "inherited") != "false"
                if applies and _text(plugin, "artifactId") == artifact:
                    found.append(plugin)
        return found

    def executions(self, artifact: str, goal: str) -> list[str]:
        """Return the ids of the plugin's executions that run `goal`."""
        ids = []
        for plugin in self.plugins(artifact, managed=True):
            for execution in plugin.iterfind("executions/execution"):
                goals = [(each.text or "").strip() for each in execution.iterfind("goals/goal")]
                if goal in goals:
                    ids.append(_text(execution, "id") or "default")
        return list(dict.fromkeys(ids))

    def setting(self, path: str) -> str:
        """Return the nearest value at `path`, with the known properties interpolated."""
        return self.interpolate(next(filter(None, (_text(d, path) for d in self.documents)), ""))

    def interpolate(self, text: str) -> str:
        known = {"project.artifactId": self.name, "project.basedir": ".", "basedir": "."}
        for document in reversed(self.documents):
            known |= {p.tag: (p.text or "").strip() for p in document.iterfind("properties/*")}
        for _ in range(3):
            text = _PROPERTY.sub(lambda found: known.get(found[1], found[0]), text)
        return text

    def mentions(self, *tags: str) -> bool:
        return any(each.tag in tags for document in self.documents for each in document.iter())

    @property
    def output(self) -> str:
        """The module's build folder, from the repository root."""
        directory = self.setting("build/directory")
        if not directory or "${" in directory:
            directory = "target"
        return join_path(self.folder, directory)

    @property
    def has_outside_parent(self) -> bool:
        return self.documents[-1].find("parent") is not None


@functools.lru_cache(maxsize=8)
def builds(tree: Tree) -> Sequence[Build[Pom]]:
    """Return a build for each POM that no other lists as a module."""
    files = _all_poms(tree)
    listed = {child for path in files for child, _ in _children(tree, path)}
    found: list[Build[Pom]] = []
    for path in sorted(set(files) - listed, key=lambda path: (path.count("/"), path)):
        build = build_at(tree, folder_of(path))
        if not any(_needs_installing(build, outer) for outer in found):
            found.append(build)
    # A parent that only holds settings for other builds has nothing to check.
    return [b for b in found if len(b.modules) > 1 or not _is_only_a_parent(b.modules[0], tree)]


@functools.lru_cache(maxsize=64)
def build_at(tree: Tree, folder: str) -> Build[Pom]:
    optional = {join_path(folder, "pom.xml"): False}
    pending = list(optional)
    while pending:
        path = pending.pop()
        for child, in_profile in _children(tree, path):
            is_optional = in_profile or optional[path]
            if child not in optional or (optional[child] and not is_optional):
                optional[child] = is_optional
                pending.append(child)
    poms = [_pom(tree, path, optional[path]) for path in sorted(optional) if path in tree]
    exact = len(poms) == len(optional) and all(re.fullmatch(r"[\w.-]+", p.name) for p in poms)
    return Build(folder, tuple(replace(p, uses=_uses(tree, p, poms)) for p in poms), exact)


@functools.lru_cache(maxsize=4096)
def _document(tree: Tree, path: str) -> Element:
    """Parse a POM. A broken one gives an empty document, and is left for Maven to report."""
    # Maven takes HTML's named characters, as in a developer's name.
    content = re.sub(rb"&(?!(?:amp|lt|gt|quot|apos);)\w+;", b"?", tree.read_bytes(path))
    try:
        return parse_xml(content, path)
    except InputError:
        # Safe: the module stays in the build, where Maven fails on it.
        return Element("project")


def _children(tree: Tree, path: str) -> Iterator[tuple[str, bool]]:
    """Yield each POM that `path` lists, and whether it is listed in a profile."""
    document = _document(tree, path)
    for prefix in ("", "profiles/profile/"):
        for kind in ("modules/module", "subprojects/subproject"):
            for module in document.iterfind(prefix + kind):
                yield _pom_at(folder_of(path), (module.text or "").strip()), bool(prefix)


def _pom_at(folder: str, relative: str) -> str:
    path = join_path(folder, relative.replace("\\", "/"))
    return path if path.endswith(".xml") else join_path(path, "pom.xml")


def _pom(tree: Tree, path: str, optional: bool) -> Pom:
    documents = tuple(_document(tree, file) for file in _with_parents(tree, path))
    name = _text(documents[0], "artifactId")
    pom = Pom(path, folder_of(path), path, name=name, documents=documents, optional=optional)
    return replace(pom, linters=frozenset(tool for tool in PLUGINS if _is_configured(pom, tool)))


def _with_parents(tree: Tree, path: str) -> list[str]:
    paths = [path]
    while (parent := _document(tree, paths[-1]).find("parent")) is not None:
        declared_path = _pom_at(folder_of(paths[-1]), _text(parent, "relativePath") or "..")
        name = _text(parent, "artifactId")
        fits = (
            other
            for other in (declared_path, *_all_poms(tree))
            if other not in paths and name and _text(_document(tree, other), "artifactId") == name
        )
        if (found := next(fits, None)) is None:
            break
        paths.append(found)
    return paths


@functools.lru_cache(maxsize=8)
def _all_poms(tree: Tree) -> Sequence[str]:
    return [path for path in tree.named("pom.xml") if not FIXTURE_PATH.search(path)]


def _is_configured(pom: Pom, linter: str) -> bool:
    declared = pom.plugins(PLUGINS[linter], managed=True)
    configured = any(plugin.find("configuration") is not None for plugin in declared)
    skips = (_text(plugin, "configuration/skip") for plugin in declared)
    skip = pom.interpolate(next(filter(None, skips), f"${{{linter}.skip}}"))
    return bool(pom.plugins(PLUGINS[linter]) or configured) and skip != "true"


def _artifacts(pom: Pom) -> set[str]:
    """Return the POM's parents, dependencies, plugins and imported BOMs, but not version pins."""
    named = set()
    for document in pom.documents:
        pins = document.iterfind(".//dependencyManagement/dependencies/dependency")
        pinned_only = {pin.find("artifactId") for pin in pins if _text(pin, "scope") != "import"}
        named |= {
            (e.text or "").strip() for e in document.iter("artifactId") if e not in pinned_only
        }
    return {pom.interpolate(name) if "${" in name else name for name in named} - {pom.name}


def _uses(tree: Tree, pom: Pom, poms: Sequence[Pom]) -> frozenset[str]:
    named = _artifacts(pom)
    is_unclear = any("${" in name for name in named)
    used = {other.key for other in poms if other.name in named or is_unclear}
    text = re.sub(r"<(module|relativePath)>[^<]*", "", tree.read_source(pom.file))
    return frozenset(used | referenced_by_path(text, poms)) - {pom.key}


def _needs_installing(inner: Build[Pom], outer: Build[Pom]) -> bool:
    """Return whether `inner` is a sample that builds only once `outer` is installed."""
    jars = {pom.name for pom in outer.modules if _text(pom.documents[0], "packaging") != "pom"}
    uses_them = any(jars & _artifacts(pom) for pom in inner.modules)
    return uses_them and is_within(inner.folder, outer.folder)


def _is_only_a_parent(pom: Pom, tree: Tree) -> bool:
    has_code = tree.under(join_path(pom.folder, "src"))
    return _text(pom.documents[0], "packaging") == "pom" and not has_code


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()
