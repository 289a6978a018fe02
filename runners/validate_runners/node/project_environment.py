"""The packages that are installed for a Node project, as other runners see them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from validate_core.api import Environment, lazy_imports
from validate_runners.common.patches import node_packages

with lazy_imports():
    from validate_runners.common.npm import installed, packages


class NodeEnvironment(Environment):
    def program_folders(self) -> Sequence[Path]:
        package = packages.package_at(self.job.settings.tree, self.folder)
        return packages.bin_folders(self.job, package) if package else ()

    def fingerprint(self) -> str:
        return str(node_packages(self.job.settings.origin / self.folder))

    def script_variables(self, path: str) -> Mapping[str, str | None]:
        folders = [str(folder) for folder in self.program_folders() if folder.is_dir()]
        return {**self.command_variables(path), "PATH": ":".join([*folders, path])}

    def command_variables(self, path: str) -> Mapping[str, str | None]:
        has_packages = self.job.settings.tree.named("package.json")
        return packages.withheld_tokens(self.job) if has_packages else {}

    def raise_if_not_installed(self, output: str) -> None:
        if package := packages.package_at(self.job.settings.tree, self.folder):
            installed.raise_if_not_installed(self.job, package, output)
