"""The hooks of `.pre-commit-config.yaml` that run before a commit."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from validate_core.api import Location, Tree, YamlNode, installed_tools, parse_yaml
from validate_runners.common.own_checks.launchers import as_requirement
from validate_runners.common.own_checks.model import Hook, HookFiles, Task

CONFIG = ".pre-commit-config.yaml"
_STAGES = ("commit", "pre-commit")
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+[\w.-]*)")
#: These check the commit's branch or pre-commit's own settings, or are validate itself.
_NO_CHECKS = ("no-commit-to-branch", "validate", "validate-guard")
#: What a hook's own manifest passes, unless the project gives `args`.
_DEFAULT_ARGUMENTS = {"mypy": ("--ignore-missing-imports", "--scripts-are-modules")}


def tasks(tree: Tree) -> Iterator[Task]:
    """Yield a task for each hook. Its text is empty if only its own repository knows it."""
    if CONFIG not in tree:
        return
    text = tree.read_source(CONFIG)
    config = parse_yaml(text, CONFIG, lenient=True)
    for repo in config["repos"].items():
        version = _version(repo["rev"], text)
        for hook in repo["hooks"].items() if repo["repo"].text("") != "meta" else ():
            stages = hook["stages"].texts() or config["default_stages"].texts() or _STAGES
            is_ours = hook["entry"].text("").startswith("validate ")
            if set(stages) & set(_STAGES) and hook["id"].text() not in _NO_CHECKS and not is_ours:
                yield _task(config, repo["repo"].text(""), version, hook)


def _version(rev: YamlNode, text: str) -> str:
    """Return the release that `rev` is, or that a `# frozen:` comment says it is."""
    line = "".join(text.split("\n")[rev.line - 1 : rev.line])
    found = _VERSION.fullmatch(rev.text("")) or _VERSION.search(line.partition("#")[2])
    return found[1] if found else ""


def _task(config: YamlNode, repo: str, version: str, hook: YamlNode) -> Task:
    name, language = hook["id"].text(), hook["language"].text("")
    entry, arguments = hook["entry"].text(""), hook["args"].texts()
    if repo != "local" and not entry:
        tools = (tool for tool in installed_tools().values() if name in tool.hooks)
        entry = next(("".join(tool.started_as[:1] or tool.command[:1]) for tool in tools), "")
        if hook["args"].is_empty:
            arguments = _DEFAULT_ARGUMENTS.get(name, ())
    if language in ("pygrep", "fail"):
        entry = ""
    return Task(
        "hook",
        name,
        entry and f"{entry} {shlex.join(arguments)}".strip(),
        Location(CONFIG, hook.line),
        requirements=tuple(map(as_requirement, hook["additional_dependencies"].texts())),
        hook=Hook(
            repo,
            version,
            _files(config, hook) if hook["pass_filenames"].flag(True) else None,
            is_isolated=language not in ("system", "script", "unsupported", "unsupported_script"),
            needs_docker=language.startswith("docker") or name.endswith("-docker"),
        ),
    )


def _files(config: YamlNode, hook: YamlNode) -> HookFiles:
    return HookFiles(
        _patterns(config["files"], hook["files"]),
        _patterns(config["exclude"], hook["exclude"]),
        *(hook[key].texts() for key in ("types", "types_or", "exclude_types")),
    )


def _patterns(*nodes: YamlNode) -> tuple[str, ...]:
    for node in nodes:
        try:
            re.compile(node.text(""))
        except re.error as error:
            raise node.error(f"{node.label} is not a valid regular expression: {error}") from None
    return tuple(filter(None, (node.text("") for node in nodes)))
