"""The files and options that decide how a language's tests run. See docs/api/test-queries.md."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from validate_core.host.languages import NEVER

if TYPE_CHECKING:
    from validate_core.change.diff import Change, FileChange


class SuiteSettingsFile(NamedTuple):
    """A kind of file with settings for tests. With only a `name`, all of it is about tests."""

    #: Matches the whole of the file's name.
    name: str
    #: Matches each part that is about tests, in a file that also has other settings.
    fragments: str = ""
    #: Matches each project that the file includes in the build.
    members: str = ""
    #: In place of `fragments`: returns the file's data about tests, or raises ValueError.
    read: Callable[[str], object] | None = None
    #: From the base's text and today's, returns today's file with the base's settings for tests.
    #: If it returns None, the base's `fragments` are put back, or else the base's whole file.
    restore: Callable[[str, str], str | None] | None = None


class SuiteSettings:
    """Subclass it, and return an instance from `Language.suite_settings`.

    The guard asks every installed language, whichever files changed, so keep its module light.
    """

    files: Sequence[SuiteSettingsFile] = ()
    #: By the id of a guard rule, a pattern for an option or a setting that breaks it.
    switches: Mapping[str, str] = {}
    #: Matches a setting that chooses among the tests, and in one that leaves out a named test.
    filters: str = NEVER
    deselects_test: str = NEVER

    #: Match in the path of a file that serves tests although it is not named like one,
    support_path: str = NEVER
    #: of a file among the tests that can't be product code,
    certain_support_path: str = NEVER
    #: of a file that is not for tests even where it lies among them,
    non_test_path: str = NEVER
    #: of a stored snapshot,
    snapshot_path: str = NEVER
    #: and of source code that is part of the build.
    build_logic_path: str = NEVER

    #: Matches in a source file whose tests must show in the reports of a custom command.
    runnable_source: str = NEVER

    def is_harmless(self, switch: str, after: str) -> bool:
        """Return whether a match of `switches` has no effect where it stands in `after`."""
        return False

    def idle_test_command(self, before: str, after: str) -> str | None:
        """Return the setting in `after` whose command runs nothing, if `before` ran tests."""
        return None

    def replaced_runner(self, file: FileChange, change: Change) -> str | None:
        """Return a sentence on how a new or edited file keeps the real runner from running."""
        return None
