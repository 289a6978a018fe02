"""A board's markdown to a `Board`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Document,
    InputError,
    Line,
    Repository,
    Section,
    TypedFile,
    parse_markdown,
    read_fields,
    slug,
)
from validate_plugins.claims.board import field_values
from validate_plugins.claims.board.command_groups import with_groups
from validate_plugins.claims.board.command_parser import commands_in
from validate_plugins.claims.board.model import DROPPED, Board, BoardTask
from validate_plugins.claims.options import resolve_path

_LABELS = {
    "Title": (),
    "Milestone": (),
    "Parent": (),
    "Layer": (),
    "Status": (),
    "Depends On": ("Dependencies", "Depends", "Blocked By"),
    "Preconditions": (),
    "Input Context": (),
    "Expected Output": ("Expected Outputs",),
    "Acceptance Criteria": (),
    "Validation Commands": ("Validation Command",),
    "Safety Rules": ("Non-Goals", "Safety Rules/Non-Goals"),
    "Done Evidence": ("Evidence",),
}
_STATE = {"Active Milestone": (), "Active Layer": ()}
_HEADING = re.compile(rf"[\W\d]*task ?node\b\s*([:：–—-]?)\W*({field_values.WORD})?\W*(.*)", re.I)
_LIKE_GLOBAL = re.compile(r"global-(\w+-)?(valid|verif|command|check)\w*(-\w+)?")
_MAX_DEPTH = 100


def open_board(given: Path) -> Board:
    """Places are from the repository's root. Outside a repository, they are as `given`."""
    try:
        repository = Repository.containing(Path.cwd())
    except InputError:
        # Safe: outside a repository it can be read, and `verify` refuses to run.
        return read_board(TypedFile.read(given))
    path = resolve_path(given, repository)
    return read_board(TypedFile.read(path, repository.display(path)))


def read_board(file: TypedFile) -> Board:
    document = parse_markdown(file.text, file.name)
    tasks: dict[str, BoardTask] = {}
    for task in _tasks(document, file.name):
        if (same := tasks.setdefault(task.id.upper(), task)) is not task:
            cause = f"there is already a task `{task.id}`, on line {same.line}"
            raise InputError(cause, file.name, task.line)
    if not tasks:
        raise InputError(
            "no task: each needs a heading such as `## TaskNode: M1-T01`", file.name, 1
        )
    sections = [each for found in document.find("Board State")[:1] for each in _own_sections(found)]
    state = read_fields(sections, _STATE, file.name)
    active = field_values.first_entry(state.get("Active Milestone"))
    shared = _global_sections(document, file.name)
    fences = [fence for section in shared for fence in section.fences]
    bullets = [line for section in shared for line in section.lines if line.opens_item]
    board = Board(
        file,
        _linked(list(tasks.values())),
        active and active._replace(text=field_values.milestone_in(active.text)),
        field_values.layer_in(field_values.first_entry(state.get("Active Layer")), file.name),
        # Beside a fenced block, bullets of prose are remarks.
        *commands_in([line for line in bullets if line.text[:1] == "`" or not fences], fences),
        shared[0].line if shared else 1,
    )
    _check_parents(board)
    _refuse_mixed_layers(board)
    return board


def _global_sections(document: Document, path: str) -> list[Section]:
    """Commands under a heading that is nearly ours would silently never run."""
    if found := document.find("Global Validation"):
        return [each for section in found for each in _own_sections(section)]
    for section in document.walk():
        named = [(line.label or line.text, line.line) for line in section.lines]
        lines = [line for name, line in named if _LIKE_GLOBAL.fullmatch(slug(name))]
        if not _heading(section) and _LIKE_GLOBAL.search(slug(section.title)):
            lines.append(section.line)
        if lines and section.fences:
            raise InputError("write this as `## Global Validation Commands`", path, min(lines))
    return []


def _heading(section: Section) -> re.Match[str] | None:
    """ "TaskNode Model" heads no task."""
    found = _HEADING.match(section.title)
    return found if found and (found[1] or re.search(r"[0-9]", found[2] or "")) else None


def _own_sections(section: Section) -> Iterator[Section]:
    """Itself and its subsections, but for other tasks."""
    yield section
    for below in section.subsections:
        if not _heading(below):
            yield from _own_sections(below)


def _tasks(document: Document, path: str) -> Iterator[BoardTask]:
    inside: set[int] = set()
    for section in document.walk():
        if heading := _heading(section):
            if not heading[2]:
                raise InputError("this TaskNode has no id", path, section.line)
            inside.update(each.line for each in _own_sections(section))
            yield _task(section, heading[2], heading[3].strip("()（） "), path)
        elif section.line not in inside or section is document:
            _refuse_stray_task(section, path)


def _refuse_stray_task(section: Section, path: str) -> None:
    labels = {slug(line.label) for line in section.lines}
    if "status" in labels and labels & {"depends-on", "validation-commands", "done-evidence"}:
        cause = "this looks like a task, but its heading is not `## TaskNode: <id>`"
        raise InputError(cause, path, section.line)


def _task(section: Section, name: str, title: str, path: str) -> BoardTask:
    own = list(_own_sections(section))
    fields = read_fields(own, _LABELS, path)
    entry = {label: field_values.first_entry(fields.get(label)) for label in _LABELS}
    if listed := fields.get("Validation Commands"):
        listed = fields["Validation Commands"] = with_groups(listed, fields, own, path)
    commands, prose = commands_in(listed.entries, listed.fences) if listed else ((), ())
    by_id = re.match(r"M[0-9]\w*(?=-)", name, re.IGNORECASE)
    return BoardTask(
        name,
        section.line,
        _text(entry["Title"]) or title,
        field_values.milestone_in(_text(entry["Milestone"]) or (by_id[0] if by_id else "")),
        field_values.layer_in(entry["Layer"], path),
        field_values.status_in(entry["Status"], path) if entry["Status"] else "",
        parent=None,
        dependencies=(),
        writes=tuple(dict.fromkeys(field_values.files_in(fields.get("Expected Output")))),
        commands=commands,
        prose=prose,
        fields=fields,
    )


def _text(entry: Line | None) -> str:
    return entry.text if entry else ""


def _linked(tasks: Sequence[BoardTask]) -> Mapping[str, BoardTask]:
    """With their parents and dependencies, which can be read only once all ids are known."""
    ids = {task.id.upper(): task.id for task in tasks}
    members: dict[str, list[str]] = {}
    for task in tasks:
        if task.status not in DROPPED:
            members.setdefault(task.milestone, []).append(task.id)
    linked = {}
    for task in tasks:
        needed = field_values.dependencies_in(task.fields.get("Depends On"), ids, members)
        # A gate may depend on its own milestone.
        names_itself = task.id.upper() in _typed_dependencies(task)
        linked[task.id] = replace(
            task,
            parent=field_values.parent_in(field_values.first_entry(task.fields.get("Parent")), ids),
            dependencies=tuple(each for each in needed if each.id != task.id or names_itself),
        )
    return linked


def _typed_dependencies(task: BoardTask) -> list[str]:
    field = task.fields.get("Depends On")
    texts = [entry.text.upper() for entry in field.entries] if field else []
    return re.findall(field_values.WORD, " ".join(texts))


def _check_parents(board: Board) -> None:
    for task in board.tasks.values():
        if not task.status and task.id not in board.children:
            raise InputError(f"{task.id} has no `**Status:**`", board.file.name, task.line)
        above, steps = task, 0
        while above.parent and above.parent in board.tasks:
            above, steps = board.tasks[above.parent], steps + 1
            if steps > _MAX_DEPTH:
                cause = f"the parents of {task.id} are circular, or more than {_MAX_DEPTH} deep"
                raise InputError(cause, board.file.name, task.line_of("Parent"))


def _refuse_mixed_layers(board: Board) -> None:
    """A task whose layer could never be the active one would silently never start."""
    if board.active_layer is None:
        return
    for task in board.tasks.values():
        if task.layer is not None and task.layer.isdigit() != board.active_layer.isdigit():
            cause = f"`{task.layer}` is no layer like `{board.active_layer}`, the active one"
            raise InputError(cause, board.file.name, task.line_of("Layer"))
