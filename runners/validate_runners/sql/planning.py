"""Which migrations a check applies, and to which database."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from validate_core.api import (
    Change,
    Check,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    Tree,
    check_id_for,
    is_within,
    join_path,
    lazy_imports,
    programs,
)
from validate_runners.sql import dialects, layout
from validate_runners.sql.statements import split

with lazy_imports():
    from validate_runners.sql import postgres

logger = logging.getLogger(__name__)

NAME = "migrations"
_TABLE = r"""(?:if\s+(?:not\s+)?exists\s+)?(?:only\s+)?(?:\S+\.)?["`\[]?(\w+)"""
_CREATES = re.compile(rf"create\s+(?:\w+\s+)*?(?:table|view)\s+{_TABLE}", re.I)
_USES = re.compile(
    rf"(?:alter\s+table|insert\s+into|update|delete\s+from|create\s[^(]*index\s[^(]*?on)\s+{_TABLE}",
    re.I,
)
_PLACEHOLDER = re.compile(r"\$\{|\{\{|\{%|^\s*#", re.MULTILINE)


@dataclass(frozen=True)
class MigrationSet:
    """One folder of migrations."""

    folder: str
    paths: Sequence[str]
    #: The same folder's migrations at the base.
    old_paths: Sequence[str]
    #: None where any database would do.
    dialect: str | None


def detect(context: PlanContext) -> Iterator[Check]:
    tree, change = context.tree, context.change
    if not (context.whole or any(path.endswith(".sql") for path in change.paths)):
        return
    declared = [
        join_path(check.cwd, check.options.get("path", "."))
        for check in context.config.checks
        if check.runner == "sql" and check.check_class != "lint"
    ]
    sets = layout.find_sets(tree)
    for folder, paths in sets.items():
        touched = any(is_within(path, folder) and path.endswith(".sql") for path in change.paths)
        if not (touched or context.whole) or any(is_within(folder, home) for home in declared):
            continue
        migration_set = _migration_set(tree, change, folder, paths, None)
        # Safe: a skipped set can't be applied to a database of ours, so no check claims it. The
        # base decides which sets those are, so that a change can't excuse its own.
        if migration_set.dialect not in (None, *dialects.ENGINES):
            logger.debug("not applying %s: it is written for %s", folder, migration_set.dialect)
        elif not _is_self_contained(tree, change, migration_set):
            logger.debug("not applying %s: it is not plain SQL that starts from nothing", folder)
        else:
            yield Check(
                check_id_for(NAME, folder if len(sets) > 1 else "."),
                runner="sql",
                options={"path": folder},
                tool=NAME,
                reason=f"the migrations in {folder} changed" if touched else f"{folder} has some",
            )


def complete(check: Check) -> Check:
    dialect = check.options.get("dialect")
    if dialect is None:
        return replace(check, tool=NAME)
    if (engine := dialects.canonical_name(dialect)) not in dialects.ENGINES:
        raise InputError(
            f"migrations can be applied to postgres or sqlite, not `{dialect}`: give the check a"
            " `command` and no `dialect` to apply them yourself"
        )
    return replace(check, tool=NAME, options={**check.options, "dialect": engine or dialect})


def migration_sets(job: Job) -> list[MigrationSet]:
    tree, check = job.settings.tree, job.check
    sets = layout.find_sets(tree)
    folder = join_path(check.cwd, check.options.get("path", "."))
    if "path" in check.options:
        sets = {folder: sets.get(folder) or layout.files_in(tree, folder)}
    return [
        _migration_set(tree, job.settings.change, home, paths, check.options.get("dialect"))
        for home, paths in sets.items()
        if paths and is_within(home, folder)
    ]


def cache_key(job: Job) -> str:
    engines = (sys.executable, postgres.server_program(job))
    return "\n".join(map(programs.file_signature, engines))


def missing_tools(job: Job) -> Iterator[MissingTool]:
    asked = [job.check.options.get("dialect")]
    if not job.check.command:
        asked += [migration_set.dialect for migration_set in migration_sets(job)]
    if "postgres" in asked and not postgres.server_program(job):
        yield MissingTool("postgres", postgres.INSTALL)


def _migration_set(
    tree: Tree, change: Change, folder: str, paths: Sequence[str], dialect: str | None
) -> MigrationSet:
    base = change.base_tree
    old_sets = layout.find_sets(base)
    moved = {change.old_path(path) for path in paths}
    old = old_sets.get(folder) or next((s for s in old_sets.values() if moved.intersection(s)), [])
    old = old or layout.files_in(base, folder)
    return MigrationSet(folder, paths, old, dialect or dialects.guess(tree, paths, base, old))


def _is_self_contained(tree: Tree, change: Change, migration_set: MigrationSet) -> bool:
    """Return whether the set is plain SQL that starts from nothing, going by the base first."""
    source, paths = tree, migration_set.paths
    if migration_set.old_paths:
        source, paths = change.base_tree, migration_set.old_paths
    if layout.has_code_steps(source, migration_set.folder):
        return False
    texts = [layout.up_part(source, path) for path in paths]
    codes = [each.code for text in texts for each in split("", text, migration_set.dialect or "")]
    if any(map(_PLACEHOLDER.search, codes)) or any("/* TEMPLATE:" in text for text in texts):
        return False
    created = {found[1].lower() for found in map(_CREATES.match, codes) if found}
    first = next(filter(None, (_CREATES.match(code) or _USES.match(code) for code in codes)), None)
    return first is None or first[1].lower() in created
