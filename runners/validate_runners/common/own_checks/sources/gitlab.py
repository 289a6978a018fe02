"""The jobs that GitLab CI runs on a merge request."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from validate_core.api import Location, Tree, YamlNode, join_path, parse_yaml, shell
from validate_runners.common.own_checks.model import Task
from validate_runners.common.own_checks.sources.pipelines import (
    MAX_NESTING,
    place_of,
    variables,
    with_installs,
)

CONFIG = ".gitlab-ci.yml"
_KEYWORDS = ("default", "include", "stages", "variables", "workflow")


def tasks(tree: Tree, path: str) -> Iterator[Task]:
    """Yield the lines of each job that a merge request's pipeline may have."""
    pipeline = parse_yaml(tree.read_source(path), path, lenient=True)
    for name, job in pipeline.mapping().items():
        if name.startswith(".") or name in _KEYWORDS or not job.is_mapping:
            continue
        keys = pipeline["default"].mapping() | _inherited(pipeline, job, 0)
        if "script" not in keys or _is_for_releases(keys):
            continue
        env = variables(pipeline["variables"]) | variables(keys.get("variables", job["variables"]))
        task = Task("workflow", name, "", Location(path, job.line), env=env)
        task = replace(task, may_fail=_is(keys, "allow_failure", "true"))
        task = replace(task, obstacle="a service container" * ("services" in keys))
        lines = [line for key in ("before_script", "script") for line in _lines(keys.get(key))]
        found = [replace(task, text=line.text(""), place=place_of(line)) for line in lines]
        yield from with_installs(tree, _in_one_shell(found))


def _in_one_shell(tasks: list[Task]) -> list[Task]:
    """A job's lines share their shell, so a `cd` or an `export` holds for those after it."""
    folder, moved, env = ".", [], dict[str, str]()
    for task in tasks:
        moved.append(replace(task, folder=folder, env={**task.env, **env}))
        if exported := re.fullmatch(r"export (\w+)=(\S+)", task.text):
            env[exported[1]] = shell.unquote(exported[2])
        if target := re.fullmatch(r"cd (\S+)", task.text):
            folder = join_path(folder, target[1])
    return moved


def _inherited(pipeline: YamlNode, job: YamlNode, depth: int) -> dict[str, YamlNode]:
    keys: dict[str, YamlNode] = {}
    for parent in job["extends"].texts() if depth < MAX_NESTING else ():
        keys |= _inherited(pipeline, pipeline[parent], depth + 1)
    return keys | job.mapping()


def _is(keys: Mapping[str, YamlNode], key: str, *values: str) -> bool:
    node = keys.get(key)
    return bool(node and not (node.is_mapping or node.is_list) and node.text("") in values)


def _is_for_releases(keys: Mapping[str, YamlNode]) -> bool:
    if keys.keys() & {"environment", "release", "trigger"} or _is(keys, "when", "manual"):
        return True
    if _is(keys, "stage", "deploy", "release", "publish"):
        return True
    if (only := keys.get("only")) and not only.is_mapping:
        return set(only.texts()).isdisjoint(("merge_requests", "branches"))
    rules = [rule for rule in keys["rules"].items() if rule.is_mapping] if "rules" in keys else []
    conditions = [rule["if"].text("") for rule in rules if rule["when"].text("") != "never"]
    return bool(conditions) and all(
        re.search(r"COMMIT_TAG|DEFAULT_BRANCH|schedule", each) and "merge_request" not in each
        for each in conditions
    )


def _lines(node: YamlNode | None) -> Iterator[YamlNode]:
    if node and node.is_list and not node.raw.tag.startswith("!"):
        for item in node.items():
            yield from _lines(item)
    elif node and not (node.is_empty or node.is_mapping or node.is_list):
        yield node
