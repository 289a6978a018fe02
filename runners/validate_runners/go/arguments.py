"""The arguments that a check's options give to `go test` and `go vet`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from validate_core.api import InputError

_BUILD_VALUES = frozenset(
    {"tags", "mod", "modfile", "overlay", "ldflags", "gcflags", "asmflags", "compiler", "pgo", "p"}
)
#: Flags that decide which files are built and how, so that listing the packages needs them too.
_BUILD = _BUILD_VALUES | {"race", "msan", "asan", "trimpath"}
_DROPPED_VALUES = frozenset(
    {"coverprofile", "coverpkg", "cpuprofile", "memprofile", "blockprofile", "mutexprofile"}
    | {"trace", "o", "outputdir", "vet", "fuzz", "fuzztime", "list"}
)
#: Flags that write files, choose the output, or keep the tests from running to an end.
_DROPPED = _DROPPED_VALUES | {"json", "v", "c", "n", "x"}
_TEST_VALUES = frozenset(
    {"run", "skip", "count", "timeout", "parallel", "cpu", "shuffle", "covermode", "exec"}
    | {"bench", "benchtime"}
)
_WITH_VALUE = _BUILD_VALUES | _DROPPED_VALUES | _TEST_VALUES
_PACKAGES = re.compile(r"\.\.?(/.*)?|[^-].*/\.\.\.|[\w-]+\.[\w.-]+/.*")


@dataclass(frozen=True)
class Arguments:
    #: The patterns of the packages to check.
    packages: tuple[str, ...]
    #: They go after the packages, where a test's own flags must be.
    flags: tuple[str, ...]

    @classmethod
    def of(cls, options: Mapping[str, str]) -> Arguments:
        """Read a check's options. Raise InputError if their quotes are unbalanced."""
        words = [f"-tags={options['tags']}"] if options.get("tags") else []
        for key in ("flags", "args"):
            try:
                words += shlex.split(options.get(key, ""))
            except ValueError as error:
                raise InputError(f"`{key}` can't be split into words: {error}") from None
        end = words.index("-args") if "-args" in words else len(words)
        ours = list(_joined_with_values(words[:end]))
        packages = tuple(filter(_PACKAGES.fullmatch, ours))
        flags = [word for word in ours if word not in packages and _name(word) not in _DROPPED]
        return cls(packages or ("./...",), (*flags, *words[end:]))

    @property
    def build_flags(self) -> list[str]:
        return [flag for flag in self.flags if _name(flag) in _BUILD]

    @property
    def filters_tests(self) -> bool:
        """Whether the team's own flags leave some tests out."""
        return any(_name(flag) in ("run", "skip") for flag in self.flags)


def _name(word: str) -> str:
    """Return a flag's name, or "" for any other word."""
    return word.lstrip("-").removeprefix("test.").partition("=")[0] if word[:1] == "-" else ""


def _joined_with_values(words: list[str]) -> Iterator[str]:
    """Yield the words, with `-tags x` as `-tags=x`."""
    rest = iter(words)
    for word in rest:
        takes_next = _name(word) in _WITH_VALUE and "=" not in word
        yield f"{word}={next(rest, '')}" if takes_next else word
