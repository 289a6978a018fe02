"""The project in hand: its name, its documents, its profile and the folder of its code."""

from __future__ import annotations

import functools
import re
from pathlib import Path

from validate_core.api import (
    InputError,
    Repository,
    Tree,
    did_you_mean,
    parse_markdown,
    read_text,
    slug,
)
from validate_plugins.claims.builder.files import DOMAINS
from validate_plugins.claims.builder.model import Profile
from validate_plugins.claims.builder.profile_parser import profile_paths, read_profile
from validate_plugins.claims.builder.selection import choose
from validate_plugins.claims.builder.stack import MANIFEST_NAMES, stack_of


class BuilderProject:
    """Each part is worked out when it is first asked for. The arguments are the user's options."""

    def __init__(
        self, name: str | None = None, profile: str | None = None, cwd: Path | None = None
    ) -> None:
        self.repository = Repository.containing(Path.cwd())
        self.root = self.repository.root
        self._name, self._profile, self._cwd = name, profile, cwd

    @functools.cached_property
    def tree(self) -> Tree:
        paths = self.repository.git.names("ls-files", "-z", "-co", "--exclude-standard")
        return Tree.on_disk(self.root, {p: "" for p in paths if (self.root / p).exists()})

    @functools.cached_property
    def _names(self) -> list[str]:
        if self._name:
            if "/" in self._name:
                raise InputError("--project is the name in docs/<project>-intent.md, not a path")
            return [self._name]
        files = sorted(path.name for path in (self.root / "docs").glob("*"))
        for ending in ("-intent.md", "-verification.md"):
            if names := [name[: -len(ending)] for name in files if name.lower().endswith(ending)]:
                return [self.root.name] if self.root.name in names else names
        return [self.root.name]

    def document(self, kind: str) -> str:
        """The path of its intent, design or verification log, which may not be there."""
        if len(self._names) > 1:
            raise InputError(f"name one with --project: {', '.join(self._names)}", "docs")
        path = f"docs/{self._names[0]}-{kind}.md"
        return self.tree.find_typed(path) or path

    def profiles(self) -> list[Profile]:
        return [read_profile(self.tree, path) for path in self._profile_paths()]

    @functools.cached_property
    def profile(self) -> Profile:
        if self._profile:
            return self._named_profile(self._profile)
        profiles = self.profiles()
        if len(profiles) == 1:
            return profiles[0]
        choice = choose(profiles, self.goal(), stack_of(self.tree))
        for profile in profiles:
            if profile.name == choice.profile:
                return profile
        names = ", ".join(profile.name for profile in profiles)
        raise InputError(f"{choice.reason}; name one with --profile: {names}", DOMAINS)

    def goal(self) -> str:
        """What the intent sets out to build. Its other parts also name what was rejected."""
        if len(self._names) > 1 or not (self.root / (path := self.document("intent"))).is_file():
            return ""
        document = parse_markdown(read_text(self.root / path, path), path)
        return "\n".join(line.text for goal in document.find("Goal") for line in goal.lines)

    @functools.cached_property
    def cwd(self) -> str:
        """The root or, where only that has a manifest, the folder that is named as the project."""
        if self._cwd:
            folder = self._cwd.resolve()
            if not (folder.is_dir() and folder.is_relative_to(self.root)):
                raise InputError(f"--cwd: {self._cwd} is no folder of this repository")
            return folder.relative_to(self.root).as_posix()
        name = self._names[0]
        commands = [gate.command for gate in self.profile.gates]
        commands += [probe.command for probe in self.profile.probes]
        is_named = re.search(rf"(?<![\w/-]){re.escape(name)}(?![\w.-])", " ".join(commands))
        has_own = _has_manifest(self.root / name) and not _has_manifest(self.root)
        return name if has_own and not is_named and len(self._names) == 1 else "."

    def _profile_paths(self) -> list[str]:
        if paths := profile_paths(self.root):
            return paths
        raise InputError("holds no domain profile", DOMAINS)

    def _named_profile(self, given: str) -> Profile:
        if given.lower().endswith(".md") and Path(given).is_file():
            return read_profile(self.tree, self.repository.display(Path(given).resolve()))
        by_name = {Path(path).stem: path for path in self._profile_paths()}
        for name, path in by_name.items():
            if given == path or given.lower().removesuffix(".md") == name.lower():
                return read_profile(self.tree, path)
        same = [
            each
            for each in self.profiles()
            if slug(each.metadata_text("Profile ID")) == slug(given)
        ]
        if len(same) != 1:
            raise InputError(
                f"no one profile is `{given}`; {did_you_mean(given, by_name)}", DOMAINS
            )
        return same[0]


def _has_manifest(folder: Path) -> bool:
    return folder.is_dir() and any(any(folder.glob(name)) for name in MANIFEST_NAMES)
