"""The manual says what the product does."""

import re

import click

from tests.support import PROJECT
from validate_core.cli.main import cli
from validate_core.inputs import config

COMMANDS = (PROJECT / "docs/commands.md").read_text()


def test_the_demo_prints_what_the_readme_shows(make_repo):
    demo = make_repo({}).command(str(PROJECT / "docs/examples/demo.sh"))
    assert demo.exit == 0, demo
    shown = re.search(
        r"```text\n\$ validate run\n(.*?)```", (PROJECT / "README.md").read_text(), re.S
    )

    def steady(text):
        return {
            " ".join(re.sub(r"[\d.]+s\b|\S*python3?", "", line).split())
            for line in text.splitlines()
        }

    assert steady(shown[1]) - {"..."} <= steady(demo.stdout)


def test_every_command_and_every_flag_of_run_is_listed():
    context = click.Context(cli)
    assert [
        name for name in cli.list_commands(context) if f"`validate {name}" not in COMMANDS
    ] == []
    flags = [flag for option in cli.get_command(context, "run").params for flag in option.opts]
    assert [flag for flag in flags if f"`{flag}" not in COMMANDS] == []


def test_the_config_page_has_every_key_and_an_example_that_plans(make_repo):
    page = (PROJECT / "docs/config.md").read_text()
    keys = {*config._CONFIG_KEYS, *config._CHECK_KEYS} - {"schema_version"}
    assert [key for key in keys if f"`{key}`" not in page] == []
    repo = make_repo({"validate.yaml": re.search(r"```yaml\n(.*?)```", page, re.S)[1]})
    assert len(repo.validate("plan", "--json").json["checks"]) == 2
