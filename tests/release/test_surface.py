"""Promise 1: a program that was written against a release keeps working."""

import pytest

from tests.core.commands import check, config
from tests.release.surface import PINNED, extends, grown, listing

_LENS = "## Gates\n|Dimension|Bar|How checked|\n|-|-|-|\n|Design|approved|Manual review|\n"


def test_the_public_surface_is_the_pinned_one():
    pinned, now = PINNED.read_text().splitlines(), listing()
    lost = [line for line in pinned if not any(extends(each, line) for each in now)]
    assert lost == [], "this was released"
    assert pinned == grown(pinned), "to keep it forever, run python -m tests.release.surface"


@pytest.mark.parametrize(
    ("files", "code", "verdict"),
    [
        ({}, 0, "validated"),
        ({"validate.yaml": config(check("a", "false"))}, 1, "fix_required"),
        ({"validate.yaml": "chekcs: []"}, 2, None),
        ({"quality.md": _LENS}, 3, None),
    ],
)
def test_the_exit_codes(make_repo, files, code, verdict):
    ran = make_repo({"validate.yaml": config(check("a"))} | files).run()
    assert (ran.exit, ran.json["verdict"]) == (code, verdict)
    assert (ran.json["ok"], ran.json["stamped"], not ran.json["errors"]) == (code < 2,) * 3


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        (["plan"], {"checks", "bars"}),
        (["guard"], {"findings", "notes"}),
        (["status"], {"ok", "verdict", "stale", "tree"}),
        (["read", "junit.xml"], {"format", "measures", "findings"}),
    ],
)
def test_the_fields_that_commands_print(make_repo, command, fields):
    repo = make_repo({"validate.yaml": config(check("a")), "junit.xml": "<testsuite/>"})
    assert repo.validate(*command, "--json").json.keys() >= {"schema_version", *fields}
