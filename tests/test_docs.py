"""The manual says what the product does."""

import re
from importlib.metadata import version

import click
import pytest

from tests.core.commands import check
from tests.core.commands import config as config_text
from tests.support import PROJECT
from validate_core.cli.main import cli
from validate_core.config import validate_yaml as config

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


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / page).read_text(), re.S)


SETTINGS = [
    pytest.param(text, id=f"{page.stem}-{number}")
    for page in sorted(PROJECT.glob("docs/**/*.md"))
    for number, text in enumerate(blocks(page, "yaml"))
    if re.match(r"checks:|surface:", text)
]


@pytest.mark.parametrize("text", SETTINGS)
def test_each_example_of_validate_yaml_plans_its_checks(make_repo, text):
    files = {
        "backend/pom.xml": "<project/>",
        "web/package.json": '{"scripts": {"build": "vite build"}}',
        "db/changes/1_a.sql": "",
        "db/schema.sql": "",
        "Shop.csproj": "<Project/>",
    }
    ran = make_repo(files | {"validate.yaml": text}).validate("plan", "--json")
    assert ran.exit == 0, ran
    declared = re.findall(r"check_id: (\S+)", text) or ["surface"]
    assert set(declared) <= {each["check_id"] for each in ran.json["checks"]}


def test_the_bars_pages_lenses_and_cards_are_all_bound(make_repo):
    lenses, cards = blocks("docs/bars.md", "markdown")[0], blocks("docs/bars.md", "yaml")[0]
    files = {"quality.md": lenses, "measure.md": lenses, "quality-gates.yaml": cards}
    repo = make_repo(files | {"tests/test_pay.py": "def test_staff():\n    pass\n"})
    bars = repo.validate("plan", "--json").json["bars"]
    rules = {"coverage": 4, "access": 3, "links": 2, "wording": 2, "p95-latency": 3}
    assert {bar["id"]: bar["rule"] for bar in bars} == rules


def test_the_shards_pages_commands_give_a_verdict(make_repo):
    repo = make_repo({"validate.yaml": config_text(check("a"), check("b"))})
    ran = repo.command("bash", "-ec", blocks("docs/shards.md", "sh")[0])
    assert ran.exit == 0, ran
    assert "validated: 2 of 2 checks passed" in ran.stdout


def test_the_readme_names_the_wheel_of_this_version():
    wheel = f"validate_runner-{version('validate-runner')}-py3-none-any.whl"
    assert wheel in (PROJECT / "README.md").read_text()
