"""The `rust` runner. A repository with no Cargo.toml loads none of the lazy modules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    COVERAGE_MEASURES,
    TEST_MEASURES,
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    Tree,
    check_id_for,
    join_path,
    lazy_imports,
)
from validate_runners.common import building
from validate_runners.common.builds import outputs
from validate_runners.common.commands import declares_tests

with lazy_imports():
    from validate_runners.common.own_checks import suite_flags
    from validate_runners.rust import (
        arguments,
        build,
        build_folders,
        testing,
        toolchain,
        workspaces,
    )

_MANIFEST = "Cargo.toml"
_OWN_FLAGS = r"--(features|exclude)=.+|--(all-features|no-default-features|workspace|all)"


class RustRunner(Runner):
    name = "rust"
    suffixes = (".rs",)
    options = ("args",)
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterator[Check]:
        tree = context.tree
        for folder in workspaces.find(tree) if tree.named(_MANIFEST) else ():
            if building.is_wanted(context, folder):
                name = check_id_for("cargo-build", folder)
                check = Check(name, check_class="build", cwd=folder, reason=building.REASON)
                yield self.complete(check, context)
            # An extension may not even link without its host, whose tests cover it.
            if workspaces.is_extension(tree, folder) and not workspaces.has_tests(tree, folder):
                continue
            if declares_tests(context.config, folder, "rust"):
                continue
            used = workspaces.used_folders(tree, folder)
            kind = "workspace" if "workspace" in workspaces.manifest_of(tree, folder) else "crate"
            check = Check(
                check_id_for("cargo-test", folder),
                check_class="tests",
                cwd=folder,
                reason=f"{join_path(folder, _MANIFEST)} is a Cargo {kind}",
                folders=tuple(each for each in used if not workspaces.is_outside(each)),
            )
            check = suite_flags.with_own_flags(check, tree, "cargo test", _OWN_FLAGS, _breadth)
            yield self.complete(check, context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.command:
            return replace(check, tool="cargo-test")
        arguments.Arguments.of(check)
        locks = (f"cargo:{workspaces.root_of(context.tree, check.cwd)}",)
        check = replace(check, tool="cargo-test", locks=locks)
        if check.check_class == "build":
            return replace(check, tool="cargo-build", provides=(building.MEASURE,))
        if check.check_class == "coverage":
            return replace(check, provides=COVERAGE_MEASURES)
        if check.check_class not in ("tests", "gate"):
            raise InputError(
                "the `rust` runner has the classes tests, coverage and build; "
                "for Clippy, use the `lint` runner with `tool: clippy`"
            )
        return replace(check, check_class="tests", provides=TEST_MEASURES + COVERAGE_MEASURES)

    def run(self, job: Job) -> Evidence:
        if job.check.command:
            return job.run_declared()
        return build.run(job) if job.check.check_class == "build" else testing.run(job)

    def cache_key(self, job: Job) -> str | None:
        return None if job.check.command or job.check.tool_bins else toolchain.cache_key(job)

    def missing_tools(self, job: Job) -> Iterator[MissingTool]:
        if not job.which(*job.check.tool_bins or ("cargo",)):
            yield MissingTool("cargo", toolchain.INSTALL)

    def byproducts(self, root: Path) -> Iterator[str]:
        for folder, names in outputs.listings(root):
            if _MANIFEST in names:
                yield from outputs.anchored(folder, ["target"])
                # Many libraries keep none, and Cargo writes one. A tracked one counts regardless.
                yield from (each.rstrip("/") for each in outputs.anchored(folder, ["Cargo.lock"]))

    def prepare_copy(self, origin: Path, copy: Path, tree: Tree) -> None:
        if tree.named(_MANIFEST):
            build_folders.copy_lock_files(origin, copy, tree)

    def isolate(
        self, origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
    ) -> Mapping[str, str]:
        return build_folders.isolate(origin, copy, env) if tree.named(_MANIFEST) else {}


def _breadth(flags: str) -> int:
    """Rank a command's flags by how much they test. Features may be for a nightly toolchain."""
    is_narrow = "--no-default" in flags or "nightly" in flags or "unstable" in flags
    return 0 if is_narrow else 1 + ("--features" in flags) + 2 * ("--all-features" in flags)
