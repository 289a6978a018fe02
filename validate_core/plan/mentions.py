"""Asks the runners and the tree what a bar's commands, tools and folders are."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from validate_core.change.tree import folder_of, is_within, join_path
from validate_core.errors import InputError
from validate_core.gates import scopes
from validate_core.host.interfaces import Mention, PlanContext, Resolution, Runner
from validate_core.host.language_lookup import all_languages, language_of
from validate_core.host.languages import Language
from validate_core.host.registry import PLUGIN_FAULTS, Host, describe_fault
from validate_core.plan.calls import calls_of
from validate_core.records.bar import Bar
from validate_core.records.check import Check, slug
from validate_core.records.measures import COMMAND_TIME, PEAK_MEMORY
from validate_core.toolkit import globs

#: It takes any command, so the runners that know more are asked first.
_LAST_ASKED = "project"
_MOST_FOLDERS = 10
_LONGEST_SCRIPT = 100_000
_COMMENT = re.compile(r"(?m)(^|\s)(#|//).*")


class ProjectLookup:
    """The `Project` of `gates/rows/lookup.py`. It keeps the new checks that rows ask for."""

    def __init__(
        self,
        context: PlanContext,
        host: Host,
        checks: Sequence[Check],
        finish: Callable[[Check], Check],
    ) -> None:
        self.checks = checks
        self._context, self._host = context, host
        #: Completes a new check, and gives it a free id.
        self._finish = finish
        self._made: dict[str, Check] = {}

    def resolve(self, mention: Mention, bar: Bar) -> Resolution | None:
        runners = sorted(self._host.runners.values(), key=lambda each: each.name == _LAST_ASKED)
        for runner in runners:
            if resolution := self._ask(runner, mention):
                checks = (self._named(check, mention, bar) for check in resolution.checks)
                return replace(resolution, checks=tuple(checks))
        return self._suites_of_part(mention.text) if mention.kind == "suite" else None

    def _suites_of_part(self, name: str) -> Resolution | None:
        """Return the planned tests of a language, or of the projects in a folder."""
        suites = [check for check in self.checks if check.check_class == "tests"]
        if language := _language_named(name):
            own = [check for check in suites if check.runner in language.runners]
        else:
            folders = [each[2:-1] for each in self._folders_named(name.replace(" ", "-"))]
            own = [c for c in suites if any(is_within(c.cwd, folder) for folder in folders)]
        return Resolution(tuple(own)) if own else None

    def configures(self, tool: str) -> bool:
        definition, tree = self._host.tools.get(tool), self._context.tree
        if any(check.tool == tool and check.origin for check in self.checks):
            return True
        files = filter(definition.is_setting, tree.files) if definition else ()
        return any(
            section in tree.read_source(path)
            for path in files
            for section in (definition.sections_in(path) if definition else ())
        )

    def settings_of(self, tool: str) -> str:
        definition, tree = self._host.tools.get(tool), self._context.tree
        files = filter(definition.is_setting, tree.files) if definition else ()
        return "\n".join(map(tree.read_source, files))

    def scripts_of(self, check: Check) -> str:
        tree, texts = self._context.tree, list[str]()
        waiting = list(calls_of(check.command or "", check.cwd, tree))
        while waiting:
            call = waiting.pop()
            waiting += call.inner
            named = (join_path(call.folder, word) for word in call.words[:2])
            scripts = (tree.read_source(path)[:_LONGEST_SCRIPT] for path in named)
            texts += (" ".join(call.words), *(_COMMENT.sub("", each) for each in scripts))
        return "\n".join(texts)

    def reads(self, check: Check, path: str) -> bool:
        tool, runner = self._host.tools.get(check.tool), self._host.runners.get(check.runner)
        files = (f for f in self._context.tree.under(check.cwd) if scopes.matches(f, path))
        if tool and tool.files:
            return any(map(tool.reads, files))
        suffixes = runner.suffixes if runner and check.check_class != "audit" else ()
        return any(not suffixes or file.endswith(suffixes) for file in files)

    def paths(self, name: str) -> Sequence[str]:
        tree, path = self._context.tree, name.removeprefix("./").rstrip("/")
        if re.search(r"[*{]", path):
            return [name] if any(globs.matches(f, f"**/{path}/**") for f in tree.files) else []
        if re.search(r"/|\.\w{1,4}$", name):
            if path in tree or tree.under(path):
                return [f"./{path}" if path in tree else f"./{path}/"]
            if files := tree.ending_in(path):
                return [f"./{file}" for file in files[:_MOST_FOLDERS]]
        language = _language_named(name)
        if language and language.suffixes and tree.under(".", *language.suffixes):
            return ["*.{" + ",".join(each[1:] for each in language.suffixes) + "}"]
        return self._folders_named(path if "/" in path else path.replace(".", "/"))

    def _folders_named(self, path: str) -> list[str]:
        """Return the outermost folders of product code with this name, singular or plural."""
        wanted = _spelling(path)
        found = [each for each in self._folders if f"/{_spelling(each)}".endswith(f"/{wanted}")]
        tree = self._context.tree
        found = [
            folder
            for folder in found
            if any(language_of(f) and tree.role(f) == "product" for f in tree.under(folder))
        ]
        depth = min((folder.count("/") for folder in found), default=0)
        return [f"./{folder}/" for folder in found if folder.count("/") == depth][:_MOST_FOLDERS]

    @functools.cached_property
    def _folders(self) -> list[str]:
        folders: set[str] = set()
        for folder in set(map(folder_of, self._context.tree.files)):
            while folder != "." and folder not in folders:
                folders.add(folder)
                folder = folder_of(folder)
        return sorted(folders)

    def _ask(self, runner: Runner, mention: Mention) -> Resolution | None:
        try:
            return runner.resolve(mention, self._context, self.checks)
        except InputError as error:
            return Resolution(obstacle=str(error))
        except PLUGIN_FAULTS as error:
            self._host.broken[runner.name] = describe_fault(error)
            return Resolution(obstacle=f"the runner `{runner.name}` failed on `{mention.text}`")

    def _named(self, check: Check, mention: Mention, bar: Bar) -> Check:
        """Return the planned check, or the one new check for all rows that ask for this work."""
        if check in self.checks:
            return check
        if check.command and not {COMMAND_TIME, PEAK_MEMORY}.isdisjoint(mention.measures):
            check = replace(check, provides=(COMMAND_TIME, PEAK_MEMORY))
        work = repr(replace(check, check_id="", reason="", origin=None, declared_at=None))
        if work not in self._made:
            named = replace(
                check,
                check_id=f"{bar.kind}.{bar.id}",
                reason=f'the bar "{bar.title:.80}" names `{mention.text:.120}`',
                declared_at=bar.location,
                former_id=None,
            )
            self._made[work] = self._finish(named)
        return self._made[work]


def _language_named(name: str) -> Language | None:
    spelt = (
        each
        for each in all_languages()
        if name in (each.name, each.title.lower(), *each.version_names[:1])
        or f".{name}" in each.suffixes
    )
    return next(spelt, None)


def _spelling(path: str) -> str:
    return "/".join(slug(part).replace("-", "").removesuffix("s") for part in path.split("/"))
