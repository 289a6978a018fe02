import json

import jsonschema
import pytest
import yaml

from tests.core.commands import LINTER, SUITE, config, linter, suite
from tests.schemas import FORMATS, schema_text
from tests.support import PROJECT
from validate_core.config import validate_yaml as config_module


def schema(name):
    return json.loads((PROJECT / f"schemas/{name}.schema.json").read_text())


@pytest.mark.parametrize("name", FORMATS)
def test_a_schema_is_that_of_its_record(name):
    assert schema(name) == json.loads(schema_text(*FORMATS[name])), "run python -m tests.schemas"


def test_the_configs_schema_has_the_keys_that_are_read():
    described = schema("config")
    assert set(described["properties"]) == set(config_module._CONFIG_KEYS)
    assert set(described["$defs"]["Check"]["properties"]) == set(config_module._CHECK_KEYS)
    assert set(described["$defs"]["Surface"]["properties"]) == set(config_module._SURFACE_KEYS)


def test_all_that_a_run_stores_fits_its_schema(make_repo):
    repo = make_repo(
        {
            "validate.yaml": config(suite(), linter()),
            "suite": SUITE,
            "linter": LINTER,
            "cases/a.sh": "false",
            "quality.md": "## Gates\n|Dimension|Bar|How checked|\n|-|-|-|\n|Lint|0 errors||\n",
        }
    )
    repo.write({"a.txt": "BAD\n"})
    repo.run("--shard", "1/1", "--out", "shard")
    inherited = repo.run().finding(id="unit")
    repo.validate("accept", inherited["fingerprint"], "--reason", "known")
    repo.validate("hook", "context", send='{"hook_event_name": "UserPromptSubmit"}')
    for name, (path, _) in {**FORMATS, "config": ("validate.yaml", None)}.items():
        folder = {"shard": "shard", "config": "."}.get(name, "." if path[0] == "." else ".validate")
        pattern = path.replace("<check_id>", "words").replace("<session>", "*")
        [file] = (repo.root / folder).glob(pattern)
        jsonschema.validate(yaml.safe_load(file.read_text()), schema(name))
