"""Applying each set of migrations, and telling the change's faults from the base's."""

from __future__ import annotations

import logging
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import CheckError, Evidence, Fault, Job, Location, Tree, join_path, programs
from validate_runners.sql import dialects, hazards, layout, postgres, postgres_apply, sqlite
from validate_runners.sql.database import ApplyResult, FailedStatement, MissingTable, Scripts
from validate_runners.sql.planning import MigrationSet, migration_sets
from validate_runners.sql.statements import SqlStatement, split

logger = logging.getLogger(__name__)

_ADVICE = (
    "Declare a check of the `sql` runner in validate.yaml, with the right `dialect` or a script to"
    " run `before` under `options`, or with a `command` of your own."
)
_NO_VERSION = "this new file has no version in its name, so it is no step of the migrations"
_SYNTAX_ERRORS = ("42601", "syntax-error")
_MISSING_NAME = re.compile(r'"(?:\w+\.)?(\w+)"|(?:no such \w+:|function|column) (?:\w+\.)?(\w+)')


def run(job: Job) -> Evidence:
    if job.check.command:
        return _run_command(job)
    found = migration_sets(job)
    if not found:
        folder = join_path(job.check.cwd, job.check.options.get("path", "."))
        cause = f"no migration was found in {folder}; name their folder as `path` under `options`"
        raise CheckError(cause, cause="code")
    try:
        return sum((_check(job, migration_set) for migration_set in found), Evidence())
    finally:
        job.command = "apply " + ", ".join(migration_set.folder for migration_set in found)
        job.reproduce = shlex.join(["validate", "run", "--only", job.check.check_id])


def _run_command(job: Job) -> Evidence:
    """Run the project's own migration tool, on a temporary database if a dialect is named."""
    dialect = job.check.options.get("dialect")
    if dialect == "postgres":
        with postgres.temporary_server(job) as server:
            evidence = job.run_declared(env=server.variables)
    else:
        url = f"sqlite:///{job.out}/database.sqlite"
        evidence = job.run_declared(env={"DATABASE_URL": url} if dialect else None)
    if dialect:
        # By hand the command would reach the developer's own database.
        job.reproduce = shlex.join(["validate", "run", "--only", job.check.check_id])
    return evidence


def _check(job: Job, migration_set: MigrationSet) -> Evidence:
    if migration_set.dialect not in (None, *dialects.ENGINES):
        raise CheckError(
            f"{migration_set.folder} is for {migration_set.dialect}, which we can't start. "
            + _ADVICE
        )
    engine = migration_set.dialect or ("postgres" if postgres.server_program(job) else "sqlite")
    logger.debug("applying %s to %s", migration_set.folder, engine)
    scripts = _scripts(job, job.settings.tree, migration_set.paths, engine)
    old_scripts = _scripts(job, job.settings.change.base_tree, migration_set.old_paths, engine)
    applied = _apply(job, engine, scripts)
    added = _added_statements(scripts, old_scripts)
    inherited = _inherited(job, engine, applied, scripts, old_scripts)
    if migration_set.dialect is None and any(each.rule in _SYNTAX_ERRORS for each in inherited):
        return _check(job, replace(migration_set, dialect="sqlite"))

    is_changed = _texts(scripts) != _texts(old_scripts)
    evidence = _first_new_failure(applied, inherited if is_changed else [])
    if layout.has_code_steps(job.settings.tree, migration_set.folder) and not job.check.declared_at:
        evidence = replace(evidence, faults=tuple(map(_as_unchecked, evidence.faults)))
    newly_missing = _newly_missing_tables(job, engine, applied, old_scripts) if is_changed else []
    unnumbered = _unnumbered(job, migration_set)
    faults = (
        *(table.fault for table in newly_missing),
        *hazards.required_columns(job, added),
        *hazards.repeated_versions(job, migration_set),
        *(f for path in unnumbered for f in _try_unnumbered(job, engine, path, scripts)),
    )
    if not any(scripts):
        evidence += Evidence(errors=(Fault(f"{migration_set.folder} holds no SQL statement"),))
    count = programs.plural(len(migration_set.paths), "migration")
    return evidence + Evidence(
        faults=faults,
        notes=(
            # Safe: the base has these functions, and lacks their tables too.
            *(table.fault for table in applied.missing_tables if table not in newly_missing),
            *_edited_migrations(job, migration_set),
            # Safe: each was tried, and one that doesn't apply is among the faults.
            *(Fault(_NO_VERSION, Location(path), "not-applied") for path in unnumbered),
        ),
        examined=f"{count} on {applied.engine}",
    )


def _scripts(job: Job, tree: Tree, paths: Sequence[str], engine: str) -> Scripts:
    sources = [(tree, path) for path in paths]
    if before := job.check.options.get("before"):
        if (path := join_path(job.check.cwd, before)) not in job.settings.tree:
            raise CheckError(f"`before: {before}` is not a file of the repository", cause="code")
        sources.insert(0, (tree if path in tree else job.settings.tree, path))
    return [list(split(path, layout.up_part(source, path), engine)) for source, path in sources]


def _apply(job: Job, engine: str, scripts: Scripts) -> ApplyResult:
    apply = postgres_apply.apply if engine == "postgres" else sqlite.apply
    applied = apply(job, scripts)
    for script in filter(None, scripts):
        job.log(f"{script[0].path}: {programs.plural(len(script), 'statement')}")
    for failure in applied.failures:
        job.log(f"{failure.fault.place}: {failure.rule} {failure.message}")
    return applied


def _texts(scripts: Scripts) -> list[str]:
    return [statement.text for script in scripts for statement in script]


def _added_statements(scripts: Scripts, old_scripts: Scripts) -> list[SqlStatement]:
    """Return the statements that the base doesn't have, ignoring layout and case."""
    remaining = Counter("".join(text.lower().split()) for text in _texts(old_scripts))
    added = []
    for statement in (each for script in scripts for each in script):
        key = "".join(statement.text.lower().split())
        remaining[key] -= 1
        if remaining[key] < 0:
            added.append(statement)
    return added


def _inherited(
    job: Job, engine: str, applied: ApplyResult, scripts: Scripts, old_scripts: Scripts
) -> list[FailedStatement]:
    """Return the failures that the base has too."""
    added = set(_added_statements(scripts, old_scripts))
    suspects = [each for each in applied.failures if each.statement not in added]
    old_texts = _texts(old_scripts)
    # Migrations that were only added at the end can't have broken the ones before them.
    if not suspects or _texts(scripts)[: len(old_texts)] == old_texts:
        return suspects
    job.log("The base's migrations:")
    before = {(r.statement.text, r.rule) for r in _apply(job, engine, old_scripts).failures}
    return [each for each in suspects if (each.statement.text, each.rule) in before]


def _newly_missing_tables(
    job: Job, engine: str, applied: ApplyResult, old_scripts: Scripts
) -> list[MissingTable]:
    """Return the missing tables that a changed line uses, and those that the change removed."""
    changed_lines, missing = job.settings.change.changed_lines, applied.missing_tables
    written = [table for table in missing if table.line in changed_lines(table.path)]
    if len(written) == len(missing):
        return written
    job.log("The base's migrations:")
    before = _apply(job, engine, old_scripts)
    if before.failures:
        return written  # Safe: the base never applied, so the others weren't sound there either.
    known = {table.name for table in before.missing_tables}
    return [table for table in missing if table in written or table.name not in known]


def _first_new_failure(applied: ApplyResult, inherited: Sequence[FailedStatement]) -> Evidence:
    """Report only the first new failure, as the later ones may follow from it."""
    known = set(inherited)
    inherited = [each for each in inherited if each.rule != postgres_apply.ABORTED]
    # Safe: the base fails at the same statements, and every new one must still apply.
    notes = tuple(
        replace(each.fault, message=f"does not apply at the base either: {each.message}")
        for each in inherited[:5]
    )
    first = next((each for each in applied.failures if each not in known), None)
    if first is None:
        return Evidence(notes=notes)
    if first.is_unsupported or _follows_from(first, inherited):
        message = f"this can't be tried on an empty {applied.engine}: {first.message}\n{_ADVICE}"
        error = replace(first.fault, message=message)
        return Evidence(errors=(error,), cause="environment", notes=notes)
    return Evidence(faults=(first.fault,), notes=notes)


def _as_unchecked(fault: Fault) -> Fault:
    """Mark a fault as unchecked: a migration in code, which was not run, may supply the object."""
    if fault.rule in _SYNTAX_ERRORS:
        return fault
    message = f"{fault.message}\nIt may need a migration in code, which was not run. {_ADVICE}"
    return replace(fault, message=message, kind="unchecked")


def _follows_from(failure: FailedStatement, inherited: Sequence[FailedStatement]) -> bool:
    """Return whether `failure` lacks something that an inherited failing statement names."""
    words = set(re.findall(r"\w+", " ".join(each.statement.text for each in inherited).lower()))
    if failure.rule in _SYNTAX_ERRORS:
        return any(each.rule in _SYNTAX_ERRORS for each in inherited)
    return any("".join(name).lower() in words for name in _MISSING_NAME.findall(failure.message))


def _edited_migrations(job: Job, migration_set: MigrationSet) -> list[Fault]:
    # Safe: the edited set was applied. Before a release such an edit is the usual way.
    change = job.settings.change
    message = "this migration is in the base already; a database that has it won't get the edit"
    return [
        Fault(message, Location(path, min(lines)), "edited-migration")
        for path in migration_set.paths
        if change.old_path(path) and "R__" not in path and (lines := change.changed_lines(path))
    ]


def _unnumbered(job: Job, migration_set: MigrationSet) -> list[str]:
    change = job.settings.change
    return [
        path
        for path in layout.without_version(job.settings.tree, migration_set.folder)
        if path in change.paths and not change.old_path(path) and path not in migration_set.paths
    ]


def _try_unnumbered(job: Job, engine: str, path: str, scripts: Scripts) -> list[Fault]:
    """Report a script with no version that applies neither after the migrations nor alone."""
    if any(script[0].path == path for script in scripts if script):
        return []  # It is the check's `before`.
    script = list(split(path, layout.up_part(job.settings.tree, path), engine))
    after = [r for r in _apply(job, engine, [*scripts, script]).failures if r.statement in script]
    if not after or not _apply(job, engine, [script]).failures:
        return []
    message = f"{_NO_VERSION}, and it applies neither after them nor alone: {after[0].message}"
    return [replace(after[0].fault, message=message, rule="not-applied", kind="unchecked")]
