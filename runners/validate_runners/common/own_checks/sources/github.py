"""The steps that GitHub Actions runs on a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from validate_core.api import Location, Tree, YamlNode, join_path, parse_yaml
from validate_runners.common.own_checks.model import ROOT, UNKNOWN, Task
from validate_runners.common.own_checks.sources.pipelines import (
    MAX_NESTING,
    place_of,
    variables,
    with_installs,
)

_EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}", re.DOTALL)
_NOT_ON_PULL_REQUESTS = re.compile(
    r"refs/tags|ref_type\s*==|event_name\s*==\s*'(push|release|schedule|workflow_\w+)'"
    r"|(?<![!\w])github\.ref(_name)?\s*==|^\W*false\W*$|\bfailure\(\)"
)
_OTHER_SYSTEM = re.compile(r"^(windows|macos)|(runner|matrix)\.os\s*==\s*'(windows|macos)", re.I)
#: Actions that only start a tool: its command, and the input that holds more arguments.
_ACTIONS = {
    "actions-rs/cargo": ("cargo", "command args"),
    "astral-sh/ruff-action": ("ruff", "args src"),
    "chartboost/ruff-action": ("ruff", "args src"),
    "codespell-project/actions-codespell": ("codespell", "path"),
    "davidanson/markdownlint-cli2-action": ("markdownlint-cli2", "globs"),
    "gitleaks/gitleaks-action": ("gitleaks", ""),
    "golangci/golangci-lint-action": ("golangci-lint run", "args"),
    "hadolint/hadolint-action": ("hadolint", "dockerfile"),
    "isort/isort-action": ("isort --check", "sortPaths"),
    "ludeeus/action-shellcheck": ("shellcheck", "scandir"),
    "psf/black": ("black --check", "options src"),
    "raven-actions/actionlint": ("actionlint", ""),
    "zizmorcore/zizmor-action": ("zizmor", ""),
}
#: An action with any other input is set up in a way that its command alone would miss.
_HARMLESS_INPUTS = {"version", "working-directory", "token", "github-token", "skip-cache"}


def files(tree: Tree) -> list[str]:
    return list(tree.under(".github/workflows", ".yml", ".yaml"))


def tasks(tree: Tree, path: str) -> Iterator[Task]:
    """Yield the workflow's steps, if a pull request starts it."""
    workflow = parse_yaml(tree.read_source(path), path, lenient=True)
    if _runs_on_pull_requests(workflow["on"]):
        yield from _jobs(tree, workflow, 0)


def _runs_on_pull_requests(on: YamlNode) -> bool:
    events = on.mapping() if on.is_mapping else dict.fromkeys(on.texts())
    if not events.keys().isdisjoint(("pull_request", "pull_request_target", "merge_group")):
        return True
    if "push" not in events:
        return False
    if not (push := events["push"]) or push.is_empty:
        return True
    branches = push["branches"].texts()
    return any("*" in name for name in branches) or not (branches or push["tags"].texts())


def _jobs(tree: Tree, workflow: YamlNode, depth: int) -> Iterator[Task]:
    for name, job in workflow["jobs"].mapping().items():
        if _is_skipped(job) or not job["environment"].is_empty:
            continue
        called = job["uses"].text("").removeprefix("./")
        if called in tree and depth < MAX_NESTING:
            inner = parse_yaml(tree.read_source(called), called, lenient=True)
            yield from _jobs(tree, inner, depth + 1)
        found = [_step(workflow, name, job, step) for step in job["steps"].items()]
        yield from with_installs(tree, [task for task in found if task])


def _is_skipped(node: YamlNode) -> bool:
    condition = node["if"].text("")
    if re.search(r"event_name\s*!=\s*'pull_request'", condition) and "||" not in condition:
        return True
    if "pull_request" not in condition and _NOT_ON_PULL_REQUESTS.search(condition):
        return True
    systems = () if node["runs-on"].is_mapping else node["runs-on"].texts()
    return any(map(_OTHER_SYSTEM.search, (condition, *systems)))


def _step(workflow: YamlNode, name: str, job: YamlNode, step: YamlNode) -> Task | None:
    run = step["run"]
    text, requirements = (run.text(), ()) if not run.is_empty else _action(step)
    if not text or _is_skipped(step) or not re.match(r"$|(ba)?sh\b", step["shell"].text("")):
        return None
    homes = (step, step["with"], job["defaults"]["run"], workflow["defaults"]["run"])
    folder = next(filter(None, (each["working-directory"].text("") for each in homes)), ".")
    env = variables(workflow["env"]) | variables(job["env"]) | variables(step["env"])
    return Task(
        "workflow",
        name,
        _without_expressions(text, env),
        place_of(run) if not run.is_empty else Location(step.path, step.line),
        join_path(".", _without_expressions(folder, env).removeprefix(ROOT).lstrip("/")),
        {key: _without_expressions(value, env) for key, value in env.items()},
        requirements,
        may_fail=any(each["continue-on-error"].text("") == "true" for each in (job, step)),
        obstacle=_obstacle(job),
    )


def _action(step: YamlNode) -> tuple[str, tuple[str, ...]]:
    """Return the command that a known action runs, and the version of it that is asked for."""
    command, keys = _ACTIONS.get(step["uses"].text("").partition("@")[0].lower(), ("", ""))
    inputs = step["with"].mapping()
    if not command or inputs.keys() - _HARMLESS_INPUTS - set(keys.split()):
        return "", ()
    given = (" ".join(step["with"][key].text("").split()) for key in keys.split())
    if command == "ruff" and "args" not in inputs:
        command = "ruff check"
    version = step["with"]["version"].text("").replace(" ", "").removeprefix("v")
    pin = f"{command.split()[0]}{'==' * version[:1].isdigit()}{version}"
    return " ".join([command, *given]), (pin,) if re.match(r"[\d<>=~]", version) else ()


def _obstacle(job: YamlNode) -> str:
    if not job["services"].is_empty:
        return "a service container"
    for step in job["steps"].items():
        toolchain = step["uses"].text("") + step["with"]["toolchain"].text("")
        if "toolchain" in toolchain and "nightly" in toolchain:
            return "a nightly toolchain"
    return ""


def _without_expressions(text: str, env: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        known = {"github.workspace": ROOT, **{f"env.{k}": v for k, v in env.items()}}
        return _EXPRESSION.sub(UNKNOWN, known.get(match[1], UNKNOWN))

    return _EXPRESSION.sub(value, text)
