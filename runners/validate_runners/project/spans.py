"""Whether a code span in a bar is a command, and not a name, a path or a setting."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from validate_core.api import join_path, recipes, shell
from validate_runners.common.own_checks import launchers, roles, row_steps
from validate_runners.common.own_checks.answers import Query
from validate_runners.common.own_checks.model import Step
from validate_runners.common.tool_engine.planning import has_program, own_program

_SETTING = re.compile(
    r"[A-Z_]+=-\w \w+$|"
    r"[\w.\[\]-]+:(\s|$)|[\w.-]+\s+(==?|!=)\s|[\w.%-]+( [\w.%-]+)*\s*([<>]=|[≤≥]|[<>]\s*\d)"
)
_PLACEHOLDER = re.compile(
    r"<[A-Za-z][\w./|-]*( \w+)*>|(?<!\S)(…|\.\.\.|\[[a-z -]+\]|\{(?!out\})[a-z_-]+\})(?!\S)"
    r"|\bpath/to/"
)
_PROGRAM = re.compile(r"[a-z][\w.+-]*|\[\[?")
_SCRIPT = re.compile(r"\./.+|.+\.(ba)?sh")
_FOLDER_OF_SCRIPTS = re.compile(r"(^|/)(scripts?|tools|bin|\.?ci|hooks)/")
_NOT_OURS = re.compile(r"(^|/)(\w*(example|sample|fixture|template|demo)s?\w*|testdata|vendor)/")
_INTERPRETERS = {"sh": "bash", "bash": "bash", "py": "python", "js": "node", "mjs": "node"}
#: Programs that take their orders in plain words, and may be absent.
_WORDY_PROGRAMS = re.compile(
    r"npm|pnpm|yarn|bun|npx|deno|node|cargo|mvn|gradle|dotnet|bundle|rake|rails|composer|mix|swift"
    r"|flutter|dart|docker|helm|kubectl|terraform|uvx?|poetry|pdm|hatch|pipenv|bazel|sbt|coverage"
)
_VERBS = re.compile(
    r"validate|exec|run|lint|fmt|analy[sz]e|audit|scan|verify|check|test|build|serve|deploy"
)
#: The English words that start a phrase more often than a command, on the PATH or not.
_ENGLISH = re.compile(
    r"test|time|type|find|file|diff|install|sort|split|join|link|size|top|which|who|write|last|more"
    r"|less|look|see|open|script|users|groups|date|host|patch|sum|yes|watch|head|free|import|as|at"
    r"|unit|smoke|load|manual|security|static|code|integration|e2e|dependency|spell|format|style"
    r"|health|null|ci|clean|dry|no|must|each|every|full|secret|license|image|production|release"
)
_PHRASES = re.compile(
    r"(make|just) (sure|it|the|a|an|no|use|certain|sense|in|like|as|one|enough)\b"
    # These say when a check runs.
    r"|validate( run\b|$)|git (push|commit|merge)$"
    r"|go (?!(test|vet|build|run|fmt|mod|generate|tool|list|install|get|work|fix)\b)"
)


def is_command(query: Query, text: str, steps: Sequence[Step]) -> bool:
    first = next((each for each in shell.parse(text).commands if each.words), None)
    if first is None or _SETTING.match(text) or _PHRASES.match(text):
        return False
    program, arguments = str(first.words[0]), first.words[1:]
    if "/" in program or _SCRIPT.fullmatch(program):
        return _is_script(query, program, is_alone=text == program)
    if not _PROGRAM.fullmatch(program) or re.match(r"[\w.]+\(", text):
        return False
    if _has_syntax(query, text, arguments) or launchers.unwrap(first.words).words != first.words:
        is_phrase = _ENGLISH.fullmatch(program) and not _has_syntax(query, text, arguments)
        return not is_phrase or _starts_a_check(steps)
    if _starts_a_check(steps) or program in ("make", "just", "go"):
        return True
    if _ENGLISH.fullmatch(program) or not arguments:
        return False
    is_wrapper = len(arguments) > 1 and _WORDY_PROGRAMS.fullmatch(arguments[0])
    is_known = _WORDY_PROGRAMS.fullmatch(program) or has_program(query.context, ".", program)
    return bool(is_known or _VERBS.fullmatch(re.split("[:-]", arguments[0])[0]) or is_wrapper)


def is_plain_program(word: str) -> bool:
    """Return whether a word could be a program's name, and is not rather English."""
    return bool(_PROGRAM.fullmatch(word) and not _ENGLISH.fullmatch(word))


def script_command(query: Query, text: str) -> str | None:
    """Return the command for a script of the project that is named with no interpreter."""
    tree, (name, space, rest) = query.tree, text.partition(" ")
    path = join_path(".", name)
    interpreter = _INTERPRETERS.get(path.rpartition(".")[2])
    is_elsewhere = interpreter and path not in tree and not name.startswith("./")
    places = [each for each in tree.ending_in(path) if not _NOT_OURS.search(each)]
    if is_elsewhere and len(places) == 1:
        path = places[0]
    if not interpreter or path not in tree:
        return None
    is_called = re.match(r"--?\w", rest) or (rest and name == "manage.py")
    is_script = interpreter == "bash" or is_called or _FOLDER_OF_SCRIPTS.search(path)
    if not tree.entries[path].startswith("100755"):
        return f"{interpreter} {shlex.quote(path)}{space}{rest}" if is_script else None
    is_off_path = is_elsewhere or "/" not in name
    return f"./{shlex.quote(path)}{space}{rest}" if is_off_path and is_script else None


def flaw(query: Query, text: str, steps: Sequence[Step]) -> str:
    """Return why the command can't run as it stands, or ""."""
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", text)
    if placeholder := _PLACEHOLDER.search(unquoted):
        return f"`{text}` has the placeholder `{placeholder[0]}`; write the command in full"
    if not shell.parse(text).is_valid:
        return f"`{text}` is not a whole shell command"
    own = (step for step in steps if step.task.source == "row")
    return next(filter(None, (_missing_task(query, step) for step in own)), "")


def _has_syntax(query: Query, text: str, arguments: Sequence[str]) -> bool:
    """Return whether it has what no phrase has: an option, a path or an operator."""
    if re.search(r"&&|\|| >>? ?[\"$\w]|^!|^[A-Z_]+=\S+ ", text) or _PLACEHOLDER.search(text):
        return True
    is_path = (query.has_path(".", word) and re.search(r"[./]", word) for word in arguments)
    return any(is_path) or any(re.match(r"--?[A-Za-z]|\./|\$\w", word) for word in arguments)


def _starts_a_check(steps: Sequence[Step]) -> bool:
    return bool(steps) and (
        steps[0].task.source != "row" or bool(roles.tool_of(steps[0])) or roles.runs_tests(steps[0])
    )


def _is_script(query: Query, program: str, *, is_alone: bool) -> bool:
    tree, path = query.tree, join_path(".", program)
    if path in tree:
        is_test_file = is_alone and tree.is_test(path) and not _SCRIPT.fullmatch(program)
        is_executable = tree.entries[path].startswith("100755")
        return (is_executable and not is_test_file) or (not is_alone and program[:2] == "./")
    if tree.under(path) or re.search(r"[*?]|::|://", program):
        return False
    is_installed = "bin/" in program and (not is_alone or (query.context.root / path).is_file())
    return is_installed or bool(_SCRIPT.fullmatch(program))


def _missing_task(query: Query, step: Step) -> str:
    tree = query.tree
    if step.program in ("make", "just") and not re.search(r" (-C|-f|--\w*(file|dir))", step.text):
        paths = (join_path(step.folder, name) for name in recipes.FILES[step.program])
        path = next((path for path in paths if path in tree), None)
        if path is None:
            return f"`{step.text}` has no {recipes.FILES[step.program][-1]} to read"
        source = tree.read_source(path)
        # Only make can tell what another file or a pattern adds.
        is_open = re.search(r"^(-?include|import|mod|alias) |^[^\s#]*[%$].*:", source, re.M)
        named = row_steps.operands(step)[: 1 if step.program == "just" else None]
        missing = [name for name in named if name not in recipes.rules(source)]
        return f"{path} has no target `{missing[0]}`" if missing and not is_open else ""
    call = re.fullmatch(r"(?:npm|pnpm|yarn) (?:run ([\w:.-]+)|(test))( -- .*)?", step.text)
    # pnpm and yarn also start a program of that name.
    if call and (step.program == "npm" or not own_program(query.context, ".", step.program)):
        return f"{join_path(step.folder, 'package.json')} has no script `{call[1] or call[2]}`"
    return ""
