"""The flags that a project gives `cargo test`."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass

from validate_core.api import Check, InputError

#: We set these ourselves, or they change the output that we read.
_DROPPED = re.compile(
    r"-q|--quiet|-v+|--verbose|--no-fail-fast|--no-?capture|--show-output"
    r"|--(color|message-format|format|target-dir)=.*"
)
_DROPPED_WITH_VALUE = ("--color", "--message-format", "--format", "--target-dir")
_PACKAGES = re.compile(r"-p.*|--(package|manifest-path)(=.*)?|--workspace|--all")
_FEATURES = re.compile(r"-F.*|--features(=.*)?|--(all|no-default)-features")
_TARGETS = re.compile(r"--(lib|doc|all-targets|(bin|test|example)s?|bench(es)?)(=.*)?")


@dataclass(frozen=True)
class Arguments:
    #: The words before `--`, and those after it.
    cargo: tuple[str, ...]
    harness: tuple[str, ...]

    @classmethod
    def of(cls, check: Check) -> Arguments:
        try:
            words = shlex.split(check.options.get("args", ""))
        except ValueError as error:
            raise InputError(f"`args` can't be split into words: {error}") from None
        kept = [
            word
            for previous, word in zip(["", *words], words, strict=False)
            if not (_DROPPED.fullmatch(word) or {previous, word}.intersection(_DROPPED_WITH_VALUE))
        ]
        split = kept.index("--") if "--" in kept else len(kept)
        return cls(tuple(kept[:split]), tuple(kept[split + 1 :]))

    @property
    def selects_packages(self) -> bool:
        return any(map(_PACKAGES.fullmatch, self.cargo))

    @property
    def selects_features(self) -> bool:
        return any(map(_FEATURES.fullmatch, self.cargo))

    @property
    def selects_targets(self) -> bool:
        return any(map(_TARGETS.fullmatch, self.cargo))

    @property
    def without_targets(self) -> list[str]:
        """The words for Cargo, less those that choose among a package's targets."""
        named = ("--bin", "--test", "--example", "--bench")
        pairs = zip(("", *self.cargo), self.cargo, strict=False)
        return [w for before, w in pairs if not (_TARGETS.fullmatch(w) or before in named)]

    @property
    def profile(self) -> list[str]:
        """The words that decide in which folder of `target/` the build lies."""
        pattern = r"(?<!\S)(?:--release|-r|--(?:profile|target)[= ]\S+)(?!\S)"
        return " ".join(re.findall(pattern, " ".join(self.cargo))).split()
