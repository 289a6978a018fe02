"""What is wrong with a contract itself: no spec, or terms that the change has eased.

A criterion that was dropped or eased is the guard's to find, as any other bar.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Finding, fingerprint, slug
from validate_plugins.claims.contracts.methods import method_of
from validate_plugins.claims.contracts.parser import Contract
from validate_plugins.claims.workspace import loosening_finding

MISSING_SPEC = "spec-missing"


def spec_findings(contract: Contract, root: Path) -> Iterator[Finding]:
    spec = contract.spec
    if spec and ("://" in spec or _exists(spec, root, (root / contract.path).parent)):
        return
    # Safe: a contract may name no spec, as its criteria are scored on evidence. Dropping one that
    # the base named is an easing.
    yield Finding(
        MISSING_SPEC,
        "spec",
        f"the spec `{spec}` does not exist" if spec else "the contract names no spec",
        contract.place_of("Spec"),
        fingerprint(MISSING_SPEC, contract.path),
        advice="Write the spec, and give its path as `Spec` under `## Meta`.",
        blocks=spec is not None,
    )


def _exists(spec: str, *folders: Path) -> bool:
    name = spec.partition("#")[0].replace("\\", "/").strip().lstrip("/")
    return bool(name) and any(os.path.exists(folder / name) for folder in folders)


def loosened_terms(before: Contract, after: Contract) -> Iterator[Finding]:
    if after.threshold < before.threshold:
        message = f"went from {float(before.threshold):g} to {float(after.threshold):g}"
        yield _loosened(f"the Pass Threshold {message}", after.place_of("Pass Threshold"))
    if after.max_iterations > before.max_iterations:
        message = f"Max Iterations went from {before.max_iterations} to {after.max_iterations}"
        yield _loosened(message, after.place_of("Max Iterations"))
    if before.spec and not after.spec:
        yield _loosened(f"the spec `{before.spec}` is no longer named", after.place_of("Spec"))
    now = {slug(criterion.text): criterion for criterion in after.criteria}
    for old in before.criteria:
        if new := now.get(slug(old.text)):
            was, method = method_of(old), method_of(new)
            # A machine may take over from a person.
            lost = was.asks - method.asks - {"manual"}
            if lost or ("browser" in was.asks and set(was.paths) - set(method.paths)):
                message = f'the method of "{new.text}" went from "{old.method}" to "{new.method}"'
                yield _loosened(message, f"{after.path}:{new.line}")


def _loosened(citation: str, location: str) -> Finding:
    return loosening_finding("contract-eased", citation, location)
