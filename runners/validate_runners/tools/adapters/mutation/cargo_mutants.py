"""cargo-mutants."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import Job
from validate_runners.tools.adapters.mutation.tester import MutationTester


class CargoMutants(MutationTester):
    # It fails on any mutant that is not caught.
    own_limit = r"\d+ mutants? tested.*"

    def reports(self, job: Job) -> Sequence[str]:
        return ("{out}/mutants.out/outcomes.json",)
