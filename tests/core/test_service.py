"""The service layer, as a front end with no terminal calls it."""

import json
import sys

from tests.core.commands import check, config

FRONT_END = """
import json, pathlib, sys
from validate_core import service
from validate_core.listener import Listener
from validate_core.records.run import Request

class Events(Listener):
    seen = []
    def started(self, check): self.seen.append(f"{check.check_id} started")
    def finished(self, result): self.seen.append(f"{result.check_id} {result.status}")

request = Request(pathlib.Path(sys.argv[1]))
print(json.dumps({
    "before": service.status(request.folder).validated,
    "changed": service.plan(request).changed_files,
    "guard": service.guard(request).findings,
    "verdict": service.run(request, listener=Events()).run.verdict.verdict,
    "after": service.status(request.folder).validated,
    "events": Events.seen,
}))
"""


def test_it_answers_with_values_and_prints_nothing(make_repo):
    repo = make_repo({"validate.yaml": config(check("a", "echo noise"))})
    repo.write({"notes.txt": "new\n"})
    ran = repo.command(sys.executable, "-P", "-c", FRONT_END, str(repo.root))
    assert ran.stderr == ""
    assert json.loads(ran.stdout) == {
        "before": False,
        "changed": ["notes.txt"],
        "guard": [],
        "verdict": "validated",
        "after": True,
        "events": ["a started", "a pass"],
    }
