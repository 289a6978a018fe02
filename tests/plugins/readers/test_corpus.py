import json

import pytest

from tests.plugins.readers.reading import read
from validate_core.api import InputError
from validate_core.records.measures import measures_of


def test_every_public_report_gives_its_expected_values(shared):
    entries = json.loads((shared / "corpus/expected.json").read_text())
    assert len(entries) >= 74
    for entry in entries:
        path = shared / "corpus" / entry["file"]
        if entry.get("error"):
            with pytest.raises(InputError):
                read(path)
            continue
        name, evidence = read(path)
        measured = {key: measures_of(evidence)[key] for key in entry["measures"]}
        assert (path, name, measured) == (path, entry["format"], entry["measures"])
        assert (path, evidence.errors, evidence.faults) == (path, (), ())
