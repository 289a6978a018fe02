"""Whatever a file holds, it is read or refused with its name; nothing else is raised."""

import contextlib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.core.commands import check, config
from tests.plugins.readers.test_reports import SAMPLES
from validate_core.api import InputError, ReportFile, Tree, dump_yaml
from validate_core.config.validate_yaml import read_config
from validate_core.jobs.reports import read_report
from validate_plugins.readers.formats import FORMATS

_PIECES = st.sampled_from([*'<>"&{}[]:,-\n\0', "", "null", "-1", "1e999", "9" * 5000, "é", "[]"])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), _PIECES), max_size=4)
DATA = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.sampled_from(["no", "1.10", "null", "~", "2026-01-01", "<<", "caf\udce9"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


def edited(text, edits):
    for share, length, piece in edits:
        start = int(share * len(text))
        text = text[:start] + piece + text[start + length :]
    return text.encode()


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=EDITS)
def test_a_damaged_report(tmp_path_factory, name, edits):
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(edited(SAMPLES[name], edits))
    try:
        read_report(ReportFile(path, "report"), FORMATS)
    except InputError as error:
        assert error.path == "report" and "reader failed" not in error.cause


@given(edits=EDITS)
def test_a_damaged_config(edits):
    text = config(check("a", timeout=5, retries=1, inputs=["a"], cwd="b"), surface={"type": "cli"})
    with contextlib.suppress(InputError):
        found = read_config(Tree({"validate.yaml": ""}, lambda _: edited(text, edits)))
        assert all(each.timeout > 0 and "/" not in each.check_id for each in found.checks)


@given(DATA)
def test_the_yaml_that_we_write_reads_back(data):
    assert yaml.safe_load(dump_yaml({"data": data})) == {"data": data}
