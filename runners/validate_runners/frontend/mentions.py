"""The checks that stand for Lighthouse or axe-core, where a bar names them or their command."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Check, InputError, Mention, PlanContext, Resolution
from validate_runners.common.own_checks import answers, row_steps
from validate_runners.common.own_checks.model import Step, Task
from validate_runners.common.serving import addresses
from validate_runners.frontend import planning
from validate_runners.frontend.bundle_measures import SIZES
from validate_runners.frontend.measures import AXE_TAGS
from validate_runners.frontend.page_measures import ASSERTIONS, OF_LIGHTHOUSE, OF_USERS

_PROGRAM = re.compile(r"(lighthouse|lhci|@lhci/cli)(@[\w.^~-]+)?")
_CALL = re.compile(r"^(npm|pnpm|yarn|bun) (run )?")
#: Bundlers and their viewers, which show the sizes of the very files that the build wrote.
_SHOWS_SIZES = re.compile(
    r"(npx )?(vite|webpack|rollup|parcel|next(\.js)?|nuxt|astro|ng)( build| output| report)?"
    r"|[@\w/-]*(bundle-(analy[sz]er|visualizer)|plugin-visualizer)|source-map-explorer"
)
#: The options that don't change what is measured.
_IDLE = re.compile(
    r"output.*|quiet|verbose|view|chrome-?flags|only-?categories|(no-)?enable-error-reporting"
    r"|upload\..*|failonuploadfailure",
    re.IGNORECASE,
)
_OPTION = re.compile(r"--([\w.-]+)(?:=(.*))?", re.DOTALL)
_SWITCHES = ("quiet", "verbose", "view", "no-enable-error-reporting", "failOnUploadFailure")
_NO_INPUT = "Lighthouse only loads a page, so it has no delay of an input to measure"


def resolve(mention: Mention, context: PlanContext, planned: Sequence[Check]) -> Resolution | None:
    name = mention.text.lower()
    if mention.kind == "suite":
        return None
    if name in ("axe", "axe-core") and not mention.says_run:
        checks = [check for check in planned if check.tool == planning.TOOLS["lint"]]
        fitting = [check for check in checks if set(mention.measures) & set(check.provides)]
        return answers.checks_or_obstacle(fitting or checks, mention.text).resolution()
    if _SHOWS_SIZES.fullmatch(name) and any(size.name in mention.measures for size in SIZES):
        builds = [check for check in planned if check.tool == planning.TOOLS["build"]]
        return Resolution(tuple(builds)) if builds else None
    if mention.kind == "tool":
        return _of_name(name, mention, context, planned)
    calls = _tasks(answers.Query(mention, context, planned))
    steps = [s for s in row_steps.exact(context.tree, calls) if not _prepares(context, s)]
    if len(steps) != 1 or not _is_lighthouse(steps[0]):
        return None
    return _of_step(steps[0], mention, context, planned)


def _tasks(query: answers.Query) -> list[Task]:
    """Return the tasks that the span names, else itself. The root may be no package."""
    text = query.mention.text.removeprefix("$ ")
    name = text if "package.json" in query.tree else _CALL.sub("", text)
    named = [task for task in row_steps.named_tasks(query.tree) if task.name == name]
    return named or [Task("row", "", text, query.place, ".")]


def _of_name(
    name: str, mention: Mention, context: PlanContext, planned: Sequence[Check]
) -> Resolution | None:
    is_about_pages = not set(OF_LIGHTHOUSE).isdisjoint(mention.measures)
    if name in ("gzipped", "lighthousedesktop") or (name == "monitoring" and not is_about_pages):
        # These are asked about only beside another tool, which answers for the row.
        return Resolution()
    if name != "lighthouse":
        return None
    if not AXE_TAGS.keys().isdisjoint(mention.measures):
        # Its audit of accessibility is a part of axe-core's.
        return Resolution()
    checks = [check for check in planned if check.tool == "lighthouse"] if is_about_pages else []
    return answers.checks_or_obstacle(checks, mention.text).resolution()


def _prepares(context: PlanContext, step: Step) -> bool:
    is_build = any((task.source, task.name) == ("script", "build") for task in step.chain)
    is_build = is_build or _CALL.sub("", " ".join(step.words)) == "build"
    return is_build or row_steps.is_incidental(context.tree, step)


def _is_lighthouse(step: Step) -> bool:
    return bool(_PROGRAM.fullmatch(step.words[0]) or _PROGRAM.fullmatch(step.program))


def _of_step(
    step: Step, mention: Mention, context: PlanContext, planned: Sequence[Check]
) -> Resolution | None:
    asked = set(OF_LIGHTHOUSE).intersection(mention.measures)
    if not asked and mention.says_run:
        return None
    if not asked and not OF_USERS.keys().isdisjoint(mention.measures):
        return Resolution(obstacle=_NO_INPUT)
    is_ci = not step.program.startswith("lighthouse")
    if not asked and (mention.measures or not is_ci):
        return Resolution(obstacle=f"`{mention.text}` gives no number that this row asks for")
    try:
        options = _options(step.words[1:], is_ci=is_ci)
    except InputError as error:
        return None if mention.says_run else Resolution(obstacle=str(error))
    wanting = replace(context, wanted=context.wanted | (asked or {ASSERTIONS}))
    checks = [check for check in planned if check.tool == "lighthouse" and not check.command]
    checks = checks or [
        replace(check, runner="frontend")
        for check in planning.detect(wanting)
        if check.tool == "lighthouse"
    ]
    checks = [check for check in checks if check.cwd == step.folder] or checks
    if not checks:
        return Resolution(obstacle="nothing here says which pages to serve; declare a `surface`")
    given = (replace(check, options={**check.options, **options}) for check in checks)
    return Resolution(tuple(given), floors=() if asked else (f"`{ASSERTIONS}` <= 0",))


def _options(words: Sequence[str], *, is_ci: bool) -> dict[str, str]:
    """Return the check's options for a command's. Raise InputError for one that has no twin."""
    options: dict[str, str] = {}
    pages, rest = [], list(words)
    while rest:
        word = rest.pop(0)
        option = _OPTION.fullmatch(word)
        name, value = (option[1], option[2]) if option else ("", word)
        if value is None and name not in _SWITCHES and rest and not rest[0].startswith("--"):
            value = rest.pop(0)
        name = name.removeprefix("collect.")
        if _IDLE.fullmatch(name) or (is_ci and word in ("autorun", "collect", "assert")):
            continue
        if name in ("preset", "settings.preset") and value == "desktop":
            options["preset"] = value
        elif is_ci and name == "config" and value:
            options["config"] = value
        elif name == ("url" if is_ci else "") and value and "://" in value:
            pages.append(addresses.parse_address(value).path or "/")
        else:
            raise InputError(f"Lighthouse is not run here with `{word}`; put it in a lighthouserc")
    return options | ({"pages": ", ".join(pages)} if pages else {})
