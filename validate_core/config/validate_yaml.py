"""`validate.yaml` and manifests."""

from __future__ import annotations

import posixpath
import re
import typing
from pathlib import Path

from validate_core.change.tree import Tree
from validate_core.errors import InputError
from validate_core.inputs.text import read_text
from validate_core.inputs.yaml_file import YamlNode, parse_yaml
from validate_core.records.check import Check, CheckClass, Config, Surface

CONFIG_NAMES = ("validate.yaml", "validate.yml")
_CONFIG_KEYS = (
    *("schema_version", "base", "quality", "measure", "detect", "python", "guard", "regression"),
    *("checks", "surface", "secrets", "pass_env"),
)
_CHECK_KEYS = (
    *("check_id", "runner", "class", "command", "reports", "cwd", "inputs", "needs", "gates"),
    *("timeout", "retries", "tool_bins", "install", "options", "advisory"),
)
_SURFACE_KEYS = ("type", "start", "target", "must_open", "start_timeout")
# What `plan/checks.yaml` has besides, so that it can be given back as a manifest.
_PLAN_KEYS = ("bars", "notes", "left_out", "findings", "wanted", "projects", "not_run")
_PLANNED_CHECK_KEYS = (
    "tool",
    "reason",
    "declared_at",
    "provides",
    "locks",
    "folders",
    "origin",
    "former_id",
    "printed",
    "only_counts",
    "install_hint",
)
_CHECK_ID = re.compile(r"[A-Za-z0-9._-]{1,200}")
_VARIABLE = re.compile(r"\*?[\w.-]+(\*[\w.-]+)?\*?", re.ASCII)


def read_config(tree: Tree) -> Config:
    names = {found for name in CONFIG_NAMES if (found := tree.find_typed(name))}
    if len(names) > 1:
        raise InputError(f"there is also a {max(names)}: keep one of them", min(names))
    if not names:
        return Config()
    name = names.pop()
    node = parse_yaml(tree.read_typed(name), name)
    node.mapping(_CONFIG_KEYS)
    if node["schema_version"].number(1) != 1:
        raise node["schema_version"].error("this version of validate reads `schema_version: 1`")
    return Config(
        base=_optional(node["base"]),
        quality=_lens_path(node["quality"], tree),
        measure=_lens_path(node["measure"], tree),
        detect=node["detect"].flag(True),
        python=_optional(node["python"]),
        guard=None if node["guard"].is_empty else node["guard"].choice(("standard", "strict")),
        regression=node["regression"].choice(("whole", "scoped"), "whole"),
        checks=_checks(node["checks"], _CHECK_KEYS),
        surface=None if node["surface"].is_empty else _surface(node["surface"]),
        secrets=_variable_names(node["secrets"]),
        pass_env=_variable_names(node["pass_env"]),
    )


def read_manifest(path: Path, name: str) -> tuple[Check, ...]:
    node = parse_yaml(read_text(path, name), name)
    is_plan = node.is_mapping and not node["wanted"].is_empty
    node.mapping((*_CONFIG_KEYS, *_PLAN_KEYS) if is_plan else ("schema_version", "checks"))
    planned = (*_CHECK_KEYS, *_PLANNED_CHECK_KEYS, "surface_check")
    return _checks(node["checks"], planned if is_plan else _CHECK_KEYS)


def _checks(node: YamlNode, known: tuple[str, ...]) -> tuple[Check, ...]:
    checks: dict[str, Check] = {}
    for item in node.items():
        item.mapping(known)
        check = _check(item)
        # Ids name files, and some file systems don't tell letter case apart.
        if first := checks.get(check.check_id.lower()):
            cause = f"the check_id `{check.check_id}` is repeated; the first is at "
            raise item["check_id"].error(cause + str(first.declared_at))
        checks[check.check_id.lower()] = check
    return tuple(checks.values())


def _check(node: YamlNode) -> Check:
    check_id = node["check_id"].text()
    if not _CHECK_ID.fullmatch(check_id) or not check_id.strip("."):
        cause = f"`{check_id}` can't be a check_id: use letters, digits, `.`, `_` and `-`"
        raise node["check_id"].error(cause)
    if check_id.lower() == "summary":
        raise node["check_id"].error("the check_id `summary` is taken by results/summary.json")
    cwd = _inside(node["cwd"], node["cwd"].text("."))
    retries = node["retries"].number(0)
    if retries < 0 or not isinstance(retries, int):
        raise node["retries"].error("`retries` must be a whole number, 0 or more")
    return Check(
        check_id=check_id,
        runner=node["runner"].text("command").strip().lower(),
        check_class=node["class"].choice(typing.get_args(CheckClass), "gate"),
        command=_optional(node["command"]),
        reports=_reports(node["reports"], cwd),
        cwd=cwd,
        inputs=node["inputs"].texts(),
        needs=node["needs"].texts(),
        gates=node["gates"].texts(),
        timeout=_seconds(node["timeout"], Check.timeout),
        retries=retries,
        tool_bins=node["tool_bins"].texts(),
        install=_optional(node["install"]),
        options={key: value.text("") for key, value in node["options"].mapping().items()},
        tool=node["tool"].text(""),
        reason=f"declared at {node.place}",
        declared_at=node.place,
        surface_check=_optional(node["surface_check"]),
        origin=_optional(node["origin"]),
        former_id=_optional(node["former_id"]),
        advisory=node["advisory"].flag(False),
        only_counts=node["only_counts"].flag(False),
        printed=node["printed"].texts(),
        install_hint=_optional(node["install_hint"]),
    )


def _surface(node: YamlNode) -> Surface:
    node.mapping(_SURFACE_KEYS)
    return Surface(
        type=node["type"].text("").strip().lower(),
        start=_optional(node["start"]),
        target=_optional(node["target"]),
        must_open=node["must_open"].texts(),
        start_timeout=_seconds(node["start_timeout"], Surface.start_timeout),
        declared_at=node.place,
    )


def _variable_names(node: YamlNode) -> tuple[str, ...]:
    for item in node.items() if node.is_list else [node]:
        # The error must not quote it: a value may have been pasted beside its name.
        if not (item.is_empty or _VARIABLE.fullmatch(item.text().strip())):
            raise item.error(f"{node.label} takes a list of variables' names: [ACME_LOGIN, ACME_*]")
    return tuple(name.strip() for name in node.texts())


def _optional(node: YamlNode) -> str | None:
    if "\0" in node.text(""):
        raise node.error(f"{node.label} holds a NUL character")
    return node.text("").strip() or None


def _seconds(node: YamlNode, default: float) -> float:
    if (seconds := node.number(default)) <= 0:
        raise node.error(f"{node.label} must be a number of seconds above 0")
    return seconds


def _inside(node: YamlNode, path: str) -> str:
    normal = posixpath.normpath(path.strip())
    if normal.startswith("/") or normal.split("/")[0] == ".." or "\0" in normal:
        raise node.error(f"{node.label} must be a path inside the repository, not `{path}`")
    return normal


def _reports(node: YamlNode, cwd: str) -> tuple[str, ...]:
    for pattern in node.texts():
        rest = pattern.removeprefix("{out}/")
        normal = posixpath.normpath(posixpath.join(cwd, pattern) if rest == pattern else rest)
        if normal.startswith("/") or normal.split("/")[0] == "..":
            raise node.error(f"the report `{pattern}` must be under {{out}} or in the repository")
    return node.texts()


def _lens_path(node: YamlNode, tree: Tree) -> str | None:
    if node.is_empty:
        return None
    found = tree.find_typed(_inside(node, node.text()))
    if not found:
        raise node.error(f"the lens `{node.text()}` does not exist")
    return found
