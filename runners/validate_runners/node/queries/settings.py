"""The files and options that decide how JavaScript's tests run."""

from __future__ import annotations

import itertools
import json
import re
from typing import TYPE_CHECKING, Any

from validate_core.api import SuiteSettings, SuiteSettingsFile, lazy_imports

if TYPE_CHECKING:
    from validate_core.api import Change, FileChange

with lazy_imports():
    from validate_core.api import settings, shell

_FRAMEWORK_KEYS = ("jest", "mocha", "ava", "vitest")
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_IN_TEST_SCRIPT = r'"test": "(?:[^"\\]|\\.)*'
_RUNNER_PROGRAM = r"(?:.*/)?node_modules/\.bin/(jest|vitest|mocha)"
_IDLE_PROGRAMS = ("echo", "true", ":")
_HOUSEKEEPING = (*_IDLE_PROGRAMS, "printf", "clear", "cd", "rm", "rimraf", "mkdir", "cp", "touch")


def _parse_package(text: str) -> dict[str, Any]:
    package = settings.parse_json(text)
    if not (isinstance(package, dict) and isinstance(package.get("scripts", {}), dict)):
        raise ValueError("not a package")
    return package


def _test_settings(package: dict[str, Any]) -> dict[str, Any]:
    found = {key: package[key] for key in _FRAMEWORK_KEYS if key in package}
    scripts = {name: line for name, line in package.get("scripts", {}).items() if "test" in name}
    return found | {"scripts": scripts} if scripts else found


def _read_package(text: str) -> object:
    return _test_settings(_parse_package(text or "{}"))


def _restore_package(old: str, new: str) -> str:
    """Return today's package, whose dependencies the new code needs, with the base's tests."""
    try:
        wanted, package = _test_settings(_parse_package(old)), _parse_package(new)
    except ValueError:
        # Safe: the replay gets the base's whole file.
        return old
    kept = {key: value for key, value in package.items() if key not in _FRAMEWORK_KEYS}
    scripts = {
        name: line for name, line in package.get("scripts", {}).items() if "test" not in name
    }
    return json.dumps(kept | wanted | {"scripts": scripts | wanted.get("scripts", {})})


def _runs_nothing(quoted_script: str) -> bool:
    try:
        script = shell.parse(settings.parse_json(quoted_script))
    except ValueError:
        # Safe: npm can't read such a package either, so its tests don't pass.
        return False
    # With any other operator the script may hide a failure, which is a rule of its own.
    return all(
        _is_idle(command) and command.before in ("", "&&", ";")
        for command in script.commands
        # The exit code of `$(...)` in an argument is lost.
        if not any(block.kind == "substitution" for block in command.inside)
    )


def _tests_decide_exit(quoted_script: str) -> bool:
    """Return whether only housekeeping comes before the script's last `;` or `||`."""
    try:
        script = shell.parse(settings.parse_json(quoted_script))
    except ValueError:
        return False
    work = list(itertools.dropwhile(lambda each: each.program in _HOUSEKEEPING, script.commands))
    if not (script.is_valid and work) or work[0].before == "||":
        return False
    is_plain = not any(each.inside or each.program == "exit" for each in script.commands)
    return is_plain and all(each.before == "&&" for each in work[1:])


def _is_idle(command: shell.Command) -> bool:
    if command.program == "exit":
        return command.words[1:] in ((), ("0",))
    return command.program in _IDLE_PROGRAMS


class JavaScriptSuiteSettings(SuiteSettings):
    files = (
        SuiteSettingsFile(r"package\.json", read=_read_package, restore=_restore_package),
        SuiteSettingsFile(r"vite\.config\..*", fragments=rf"\btest\s*:\s*{_BRACES}"),
        SuiteSettingsFile(
            r"(jest|vitest|playwright|ava|karma)[.\w-]*\.(conf(ig)?|workspace)\.\w+"
            r"|\.mocharc(\.\w+)?|mocha\.opts|node\.config\.json"
        ),
    )
    # Patterns and not parsed commands, since they also count inside `sh -c "…"` and its like.
    switches = {
        "exit-status-rewritten": rf"{_IN_TEST_SCRIPT}(\|\||;) *(true|exit 0|:|echo)",
        "snapshot-changed": (
            rf"{_IN_TEST_SCRIPT}(jest|vitest)[^\"&;|]* (-u|--update(-?snapshots?)?)\b"
            rf"|{_IN_TEST_SCRIPT}--test-update-snapshots"
        ),
    }
    filters = (
        r"--(grep|test-?(name|skip|path)-?\w*)\b.*|[\s\"']-t .*"
        r"|(testPathIgnorePatterns|testMatch)\b.*"
    )

    support_path = r"(^|/)(jest|vitest|mocha)[.\w-]*\.setup\.\w+$"
    non_test_path = r"(^|/)package(-lock)?\.json$"

    def is_harmless(self, switch: str, after: str) -> bool:
        """A script may drop the exit code of its housekeeping, if the tests come later."""
        script = re.search(rf'(?={re.escape(switch)}){_IN_TEST_SCRIPT}"', after)
        if not (script and re.fullmatch(self.switches["exit-status-rewritten"], switch, re.I)):
            return False
        return _tests_decide_exit(script[0].partition(": ")[2])

    def idle_test_command(self, before: str, after: str) -> str | None:
        if not re.search(r'"test": "(?!echo|true|exit|")', before):
            return None
        for match in re.finditer(rf'{_IN_TEST_SCRIPT}"', after):
            if match[0] not in before and _runs_nothing(match[0].partition(": ")[2]):
                return match[0]
        return None

    def replaced_runner(self, file: FileChange, change: Change) -> str | None:
        match = re.fullmatch(_RUNNER_PROGRAM, file.path)
        if match and file.status != "modified":
            return f"{file.path} takes the place of {match[1]}"
        return None
