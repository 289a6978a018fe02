"""The checks for a bar's own call of ESLint, tsc or npm audit."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Check, Tree, folder_of, installed_tools, join_path, settings, shell
from validate_runners.common.npm.packages import Package, package_at
from validate_runners.common.own_checks import answers, tool_uses
from validate_runners.common.own_checks.answers import Answer, Query
from validate_runners.common.own_checks.model import Step
from validate_runners.common.tool_engine import adapter
from validate_runners.node import argv
from validate_runners.node.tools import eslint, tsconfig

_AUDIT = re.compile(r"(npm|pnpm|yarn( npm)?) audit(?P<options>( -\S+( [a-z]+)?)*)")
_AUDIT_LEVEL = re.compile(r" --(?:audit-)?level[ =](info|low|moderate|high|critical)")
_OMITS_DEV = re.compile(r" --(omit[ =]dev|production|only[ =]prod(uction)?)(?!\S)")
_CHOOSES_CONFIG = ("-p", "--project", "-b", "--build")
_MAX_EXTENDS = 10


def of_step(step: Step, query: Query, package: Package) -> Answer | None:
    words = list(tool_uses.relative_words(step, step.words[1:]))
    if audit := _AUDIT.fullmatch(" ".join((step.program, *words))):
        return _of_audit(audit["options"], query, package)
    if step.program == "eslint" and step.folder == package.folder:
        return _of_eslint(step, words, query, package)
    if step.program in ("tsc", "vue-tsc"):
        return _of_tsc(step, words, query)
    return None


def with_options(name: str, options: Sequence[str], query: Query) -> Answer | None:
    """Answer for ESLint or tsc as the project runs it, with the row's options besides."""
    if name not in ("eslint", "tsc"):
        return None
    asking = replace(query.context, whole=True, wanted=query.context.wanted | {"type_errors"})
    checks = []
    for check in adapter.adapter_for(name).detect(asking):
        package = package_at(query.tree, check.cwd) or Package(check.cwd)
        if name == "eslint":
            stated = map(shell.unquote, eslint.call_of(query.tree, package, check.options)[1])
            found = _eslint_check(query, package, [*stated, *options])
            # It has no option for one rule alone.
            if rule := re.match(r"--rule=([\w/-]+):", options[0]):
                found = replace(found, options={**found.options, "rule": rule[1]})
            checks.append(found)
            continue
        config = join_path(check.cwd, check.options.get("project", tsconfig.CONFIG))
        if not (typed := _tsc_check(query, check.cwd, config, options)):
            cause = f"{config} refers to other projects, so only they can set {shlex.join(options)}"
            return Answer(obstacle=cause)
        checks.append(typed)
    return answers.checks_or_obstacle(checks, name)


def _of_audit(options: str, query: Query, package: Package) -> Answer | None:
    """Our own audit can tell an advisory from a registry that gave no answer."""
    level = _AUDIT_LEVEL.search(options)
    args = [f"--audit-level={level[1]}"] if level and level[1] not in ("info", "low") else []
    # Only npm's lock file marks what is for development.
    if _OMITS_DEV.search(options) and (package.lock_file or "").endswith(".json"):
        args.append("--omit=dev")
        options = _OMITS_DEV.sub("", options)
    if _AUDIT_LEVEL.sub("", options).replace(" --json", ""):
        return None
    new = adapter.adapter_for("npm-audit").check(package.root, "")
    if args:
        return Answer([replace(new, options={"args": shlex.join(args)})])
    planned = [c for c in query.planned if (c.tool, c.cwd) == ("npm-audit", package.root)]
    return Answer(planned or [new])


def _of_eslint(step: Step, words: Sequence[str], query: Query, package: Package) -> Answer:
    is_steered = bool(tool_uses.usable_variables(step.env))
    check = _eslint_check(query, package, eslint.kept_arguments(words))
    # Only a script hands its variables on to our run.
    is_scripts = step.task.source == "script" and "args" not in check.options
    return Answer([check], is_exact=is_scripts or not is_steered)


def _eslint_check(query: Query, package: Package, words: Sequence[str]) -> Check:
    def work(arguments: Sequence[str]) -> list[str]:
        text = re.sub(
            r"(--max-warnings \d+) (.* )?\1", r"\2\1", " ".join(arguments).replace("=", " ")
        )
        return sorted(word.removeprefix("./") for word in text.split() if word not in (".", "./"))

    for check in query.planned:
        if (check.tool, check.cwd, check.command) == ("eslint", package.folder, None):
            stated = eslint.call_of(query.tree, package, check.options)[1]
            if work([shell.unquote(word) for word in stated]) == work(words):
                return check
    new = adapter.adapter_for("eslint").check(package.folder, "")
    return replace(new, options={"args": shlex.join(words)})


def _of_tsc(step: Step, words: Sequence[str], query: Query) -> Answer | None:
    config = tsconfig.named_by(query.tree, step.folder, step.words)
    tool = installed_tools()["tsc"]
    valued = [each for each in tool.dropped_options if each in tool.value_options]
    rest = argv.without(words, (), [*valued, *_CHOOSES_CONFIG, "--noEmit", "--pretty"])
    flags = argv.without(rest, (*tool.dropped_options, "--force", "--incremental"), ())
    named = answers.values_of(step.text, "-p|--project|-b|--build")
    if config is None or not all(query.has_path(step.folder, word) for word in named):
        return None
    check = _tsc_check(query, step.folder, config, flags)
    return Answer([check], is_exact=len(named) < 2) if check else None


def _tsc_check(query: Query, folder: str, config: str, flags: Sequence[str]) -> Check | None:
    """Return None if the flags would have to reach other projects, which tsc can't do."""
    tree = query.tree
    projects = tsconfig.projects(tree, package_at(tree, folder) or Package(folder), config)
    if all(_is_strict(tree, each) for each in projects):
        flags = [flag for flag in flags if flag != "--strict"]
    if flags and tsconfig.references(tree, config):
        return None
    name = os.path.relpath(config, folder)
    given = {"project": name if name != tsconfig.CONFIG else "", "args": shlex.join(flags)}
    options = {key: value for key, value in given.items() if value}
    new = replace(adapter.adapter_for("tsc").check(folder, ""), options=options)
    planned = (c for c in query.planned if c.tool == "tsc" and not c.command)
    return next((c for c in planned if (c.cwd, c.options) == (folder, options)), new)


def _is_strict(tree: Tree, path: str) -> bool:
    for _ in range(_MAX_EXTENDS):
        config = settings.read_json(tree, path, comments=True)
        strict, parent = settings.lookup(config, "compilerOptions", "strict"), config.get("extends")
        if strict is not None or not isinstance(parent, str):
            return strict is True
        if re.match(r"@tsconfig/(strictest|recommended|node)", parent):
            return True
        path = join_path(folder_of(path), parent.removesuffix(".json") + ".json")
    return False
