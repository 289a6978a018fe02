"""The `dist/`, `lib/` or `build/` that a check's tests may load, and the script that builds it."""

from __future__ import annotations

import functools
import json
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from validate_core.api import (
    BuildOutput,
    Job,
    Tree,
    folder_of,
    is_within,
    join_path,
    looks_like_test,
)
from validate_runners.common.npm import reach
from validate_runners.common.npm.packages import (
    SUFFIXES,
    Package,
    node_packages,
    own_files,
    package_at,
)
from validate_runners.node import launch, scripts, sources, suites

_ENTRY_KEYS = ("main", "module", "browser", "exports", "imports", "bin")
_FIRST_NAME = re.compile(r'"(?:\./)?(\w[\w.-]*)(?:/[^"]*)?"(?!:)')
_USUAL_OUTPUTS = ("dist", "lib", "build", "out", "esm", "cjs", "es")
_OUT_DIR = re.compile(r'"outDir"\s*:\s*"(?:\./)?([\w.-]+)')
#: A folder that a script makes, or tells a tool to write to.
_WRITTEN = re.compile(
    r"""(?:\s(?:-[do]|--out[\w-]*|--dest|--dist-dir)[ =]|\bmkdir (?:-p )?|> ?)"""
    r"""["']?(?:\./)?(\.?\w[\w.-]*)"""
)
_QUOTE = "[\"'`]"
_MAY_LOAD = re.compile(rf"{_QUOTE}|\.bin\b|exec|spawn")
_ALIASES = re.compile(r"\b(?:moduleNameMapper|alias|paths)\W{1,9}?\{(?:[^{}]|\{\w+\})*")
_NATIVE = (".c", ".cc", ".cpp", ".h", ".hpp", ".rs", ".gyp")
_NEVER_BUILT = re.compile(r"\.(md|txt|snap)$|(^|/)\.(?!babelrc|swcrc)|^(docs?|examples?)/|lock\b")


def find(job: Job, changed: Collection[str]) -> Iterator[BuildOutput]:
    """Yield each output that the tests may load. A wrong guess only costs a run in a copy."""
    tree = job.settings.tree
    tested = _tested_packages(job)
    in_reach = in_building_order(tree, tested)
    changed_in = _by_package(tree, frozenset(changed))
    for package in in_reach:
        edited = changed_in.get(package.folder, [])
        yield from _native_addon(job, package, edited)
        builder = build_script(tree, package)
        for name in _output_names(job, package, builder):
            path = join_path(package.folder, name)
            inputs = _inputs(job, package, path, edited, can_build=builder is not None)
            if builder:
                inputs += _bundled_inputs(tree, package, changed_in)
            # A copy has none of it yet, so there even one that is up to date matters.
            is_wanted = inputs or job.settings.is_copy or not (job.settings.origin / path).exists()
            if is_wanted and _is_loaded_by_tests(job, package, name, tested, in_reach):
                yield _build_output(job, path, inputs, builder)


@functools.lru_cache(maxsize=8)
def _by_package(tree: Tree, paths: frozenset[str]) -> dict[str, list[str]]:
    by_folder: dict[str, list[str]] = {}
    for path in sorted(paths):
        if owner := package_at(tree, folder_of(path)):
            by_folder.setdefault(owner.folder, []).append(path)
    return by_folder


def _tested_packages(job: Job) -> list[Package]:
    tree, check = job.settings.tree, job.check
    package = package_at(tree, check.cwd)
    if package and not check.declared_at:
        return suites.tested_with(tree, package)
    inner = (each for each in node_packages(tree) if is_within(each.folder, check.cwd))
    return list(dict.fromkeys([*filter(None, [package]), *inner]))


def in_building_order(tree: Tree, tested: Sequence[Package]) -> list[Package]:
    """Return the packages that `tested` reach, each after those that it depends on."""
    packages = node_packages(tree)
    reached = [reach.folders(tree, package) for package in tested]
    folders = {folder for each in reached for folder in each}
    found = [each for each in packages if each.folder in folders or not all(reached)]
    return sorted(found, key=lambda each: len(_local_dependencies(tree, each)))


@functools.lru_cache(maxsize=4096)
def _local_dependencies(tree: Tree, package: Package) -> frozenset[str]:
    """Return the names of the repository's packages that it depends on, even indirectly."""
    named = {each.name: each for each in node_packages(tree)}
    names: set[str] = set()
    waiting = [package]
    while waiting:
        more = (waiting.pop().dependencies.keys() & named.keys()) - names
        names |= more
        waiting += [named[name] for name in more]
    return frozenset(names)


def build_script(tree: Tree, package: Package) -> tuple[Package, str] | None:
    """Return the package whose script builds it, and that script's name."""
    for each in (package, package_at(tree, package.root) or package):
        for script in ("build", "compile"):
            if script in each.scripts:
                return each, script
    return None


def _entry_names(package: Package) -> set[str]:
    return set(_FIRST_NAME.findall(json.dumps([package.manifest.get(key) for key in _ENTRY_KEYS])))


@functools.lru_cache(maxsize=4096)
def _out_dirs(tree: Tree, folder: str) -> set[str]:
    start = join_path(folder, "tsconfig")
    settings = (path for path in tree.under(folder, ".json") if path.startswith(start))
    return {name for path in settings for name in _OUT_DIR.findall(tree.read_source(path))}


def _output_names(job: Job, package: Package, builder: tuple[Package, str] | None) -> list[str]:
    """Return the files and folders at the package's top that a build may write."""
    tree = job.settings.tree
    stated = _out_dirs(tree, package.folder)
    entries = _entry_names(package)
    building = (text for name, text in package.scripts.items() if re.search("build|compile", name))
    written = _WRITTEN.findall("\n".join(building))
    names = []
    for name in sorted(
        {*entries, *stated, *written, *_USUAL_OUTPUTS} - {"node_modules", ".", ".."}
    ):
        path = join_path(package.folder, name)
        if path in tree or tree.under(path):
            # A committed `lib/` is as likely to be the source.
            is_output = builder is not None and name in {*stated, "dist"}
        else:
            is_expected = name in entries and name in (*stated, *_USUAL_OUTPUTS)
            is_expected |= builder is not None and name in (*stated, *written, "dist")
            is_output = is_expected or (job.settings.origin / path).exists()
        if is_output:
            names.append(name)
    return names


def _inputs(
    job: Job, package: Package, path: str, edited: Sequence[str], *, can_build: bool
) -> list[str]:
    """Return the changed files that the output at `path` may be built from."""
    edited = [each for each in edited if not is_within(each, path)]
    if not edited:
        return []
    name = sources.relative_path(package, path)
    stems = _file_stems(job.settings.origin / path)
    manifest_text = " ".join([*package.scripts.values(), *_entry_names(package)])
    is_stated = name == "dist" or name in re.findall(r"[\w.-]+", manifest_text)
    inputs = []
    for source in edited:
        inner = sources.relative_path(package, source)
        is_code = source.endswith((*SUFFIXES, ".vue", ".svelte"))
        has_built_file = is_code and inner.rpartition("/")[2].rpartition(".")[0] in stems
        may_feed = is_stated and not (
            job.settings.tree.is_test(source) or _NEVER_BUILT.search(inner)
        )
        # With no build to try, a wrong guess would block.
        is_likely = is_code and sources.is_product(package, source, job.settings.tree)
        if has_built_file or (may_feed and (can_build or is_likely)):
            inputs.append(source)
    return inputs


def _file_stems(folder: Path) -> set[str]:
    return {file.stem for file in folder.rglob("*.*js")} if folder.is_dir() else {folder.stem}


def _bundled_inputs(tree: Tree, package: Package, changed_in: dict[str, list[str]]) -> list[str]:
    """Return the changed files of the packages that a bundler inlines: all but `dependencies`."""
    external = package.manifest.get("dependencies")
    names = package.dependencies.keys() - set(external if isinstance(external, dict) else ())
    return [
        path
        for other in node_packages(tree)
        if other.name in names
        for path in changed_in.get(other.folder, ())
        if path.endswith(SUFFIXES) and sources.is_product(other, path, tree)
    ]


def _is_loaded_by_tests(
    job: Job, package: Package, name: str, tested: Sequence[Package], in_reach: Sequence[Package]
) -> bool:
    tree, path = job.settings.tree, join_path(package.folder, name)
    by_path = rf"({_QUOTE}|[/ ]){re.escape(name)}({_QUOTE}|/|$)"
    if package in tested and _is_run_by_script(job, package, by_path, path):
        return True
    folder = re.escape(package.folder.rpartition("/")[2])
    from_anywhere, from_inside = [rf"{folder}/{re.escape(name)}\b"], [by_path]
    if name in _entry_names(package):
        # By the package's name or folder, by an `imports` entry, or as a program.
        from_anywhere.append(rf"{_QUOTE}{re.escape(package.name) or '(?!)'}({_QUOTE}|/)")
        from_anywhere.append(rf"\./{folder}/?{_QUOTE}")
        from_inside += [rf"{_QUOTE}#\w", rf"(\(|from ){_QUOTE}[./]+{_QUOTE}"]
        if package.manifest.get("bin"):
            from_inside.append(r"\.bin\b|\b(exec|spawn)\w*\(")
    for each in in_reach:
        is_tested = each in tested
        if each != package:
            patterns = from_anywhere
        elif is_tested or any(package.name in _local_dependencies(tree, user) for user in tested):
            patterns = from_anywhere + from_inside
        else:
            continue
        if _mentions(tree, each, "|".join(patterns), with_tests=is_tested):
            return True
    alias = re.compile(rf"""(<rootDir>|\.\.|\$1|\*)[^"'\s]*/{re.escape(name)}(/[\w$]|{_QUOTE})""")
    return any(alias.search(_aliases(tree, each)) for each in tested)


@functools.lru_cache(maxsize=1024)
def _aliases(tree: Tree, package: Package) -> str:
    """Return the alias tables in its own test settings and in the shared ones."""
    shared = map(tree.read_source, reach.settings_above(tree, package.folder))
    text = "\n".join([sources.test_settings(tree, package), *shared])
    return "\n".join(_ALIASES.findall(text))


@functools.lru_cache(maxsize=65_536)
def _mentions(tree: Tree, package: Package, pattern: str, *, with_tests: bool) -> bool:
    return bool(re.search(pattern, _loading_lines(tree, package, with_tests=with_tests)))


@functools.lru_cache(maxsize=1024)
def _loading_lines(tree: Tree, package: Package, *, with_tests: bool) -> str:
    """Return the lines that may load something, from the files that a test run may reach."""
    lines: list[str] = []
    for path in own_files(tree, package, *SUFFIXES, ".vue", ".svelte"):
        is_test = looks_like_test(sources.relative_path(package, path))
        if (is_test and with_tests) or sources.is_product(package, path, tree):
            lines += filter(_MAY_LOAD.search, tree.read_source(path).split("\n"))
    return "\n".join(lines)


def _is_run_by_script(job: Job, package: Package, by_path: str, path: str) -> bool:
    """Return whether the test command itself runs the output, as it does compiled tests."""
    tree, check = job.settings.tree, job.check
    steps = scripts.steps_of(tree, package, "test")
    if check.cwd == package.folder:
        steps += suites.declared_steps(tree, package, check)
    running = (step for step in steps if step.kind in ("test", "other"))
    if any(re.search(by_path, f" {word}") for step in running for word in step.words):
        return True
    discovers = any(step.framework == "node-test" for step in steps)
    return discovers and any((job.settings.origin / path).glob("**/*.test.*js"))


def _build_output(
    job: Job, path: str, inputs: Sequence[str], builder: tuple[Package, str] | None
) -> BuildOutput:
    if builder is None:
        return BuildOutput((path,), tuple(inputs))
    owner, script = builder
    # npm runs a script in any layout, and never installs first. Plug'n'Play needs Yarn itself.
    manager = "yarn" if (job.settings.origin / owner.root / ".pnp.cjs").is_file() else "npm"
    return BuildOutput(
        (path,),
        tuple(inputs),
        by_hand=_from_root(job, owner, shlex.join(owner.script_command(script))),
        command=(manager, "run", script),
        cwd=owner.folder,
        env={**launch.environment(job, owner), "npm_config_update_notifier": "false"},
    )


def _native_addon(job: Job, package: Package, edited: Sequence[str]) -> Iterator[BuildOutput]:
    """Yield a changed native addon, with no command: its build writes in the user's home."""
    native = tuple(path for path in edited if path.endswith(_NATIVE) and not looks_like_test(path))
    if not native:
        return
    origin = job.settings.origin
    for pattern in ("build/Release/*.node", "*.node"):
        paths = (str(file.relative_to(origin)) for file in (origin / package.folder).glob(pattern))
        if built := tuple(path for path in paths if path not in job.settings.tree):
            command = "npm run build" if "build" in package.scripts else "npx node-gyp rebuild"
            yield BuildOutput(built, native, _from_root(job, package, command), required=True)


def _from_root(job: Job, package: Package, command: str) -> str:
    return job.from_root(command, job.settings.root / package.folder)
