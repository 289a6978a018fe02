import pytest

from tests.plugins.garura.product import BRANCH, CONFIG, ISSUE, LENS, SPINE, quick
from validate_plugins.garura.settings import on_disk, read_settings
from validate_plugins.garura.spine import branch_issues


def test_every_unmet_condition_is_listed_and_nothing_is_written(make_product):
    product = make_product(quick())
    product.edit(SPINE, "status: in_delivery", "status: ready")
    product.repo.commit(
        {
            f"{ISSUE}/plan.yaml": "pieces:\n- {id: a, status: done}\n- {id: b, status: open}\n",
            f"{ISSUE}/specs/implement/plan.yaml": "plan: {pieces: []}\n",
            f"{ISSUE}/gates-results.yaml": None,
            f"{ISSUE}/verdict.yaml": "verdict: {authored_by: builder, verdict: fail}\n",
            f"{ISSUE}/piece-reports/split.yaml": "files_modified: [../elsewhere.py]\n",
        }
    )

    ran = product.run()

    expected = [
        "_spine.yaml:19: the epic `split-evenly` is `ready`",
        "plan.yaml:3: the status of the piece `b` is `open`",
        "implement/plan.yaml:1: the plan has no pieces",
        "gates record is missing",
        "`authored_by` is `builder`",
        "`verdict` is `fail`",
        "there are no claims",
    ]
    assert ran.exit == 3
    assert all(part in said for part, said in zip(expected, ran.json["errors"], strict=True)), ran
    assert product.repo.git("status", "--porcelain") == ""


def test_the_epic_is_the_named_one_or_the_branchs(make_product):
    product = make_product(quick(), branch="tidy-up")
    product.edit(SPINE, "- id: split-evenly", "- id: money/bills/split-evenly")
    repo = product.repo
    assert "names no issue" in product.run().json["errors"][0]
    assert "did you mean `split-evenly`" in product.run("--epic", "split-even").json["errors"][0]
    assert "has no `issue_ref`" in product.run("--epic", "split-by-share").json["errors"][1]
    for option in ("--no-stamp", "--no-epic"):
        ran = product.run(option)
        assert (ran.exit, ran.json["epic_id"]) == (0, None), ran

    repo.git("checkout", "-q", "--detach")
    repo.env["GITHUB_HEAD_REF"] = BRANCH
    ran = product.run(cwd="tests")
    assert (ran.exit, ran.json["epic_id"], product.epic["status"]) == (
        0,
        "split-evenly",
        "validated",
    )


@pytest.mark.parametrize("options", [["--no-stamp"], ["--only", "unit"], ["--fail-fast"]])
def test_a_run_that_does_not_stamp_holds_the_change_to_the_epics_bars(make_product, forge, options):
    product = make_product(quick())
    product.edit(SPINE, "status: in_delivery", "status: ready")
    product.edit(f"{LENS}/measure.md", "at least 1", "at least 2")
    product.write({f"{ISSUE}/plan.yaml": None, f"{LENS}/architecture.md": None})

    ran = product.run(*options)

    assert [found["kind"] for found in ran.findings] == ["benchmark-below-floor"], ran
    assert [ran.json[key] for key in ("epic_id", "round", "stamped")] == [
        "split-evenly",
        None,
        False,
    ]
    assert (product.epic["status"], product.names("validate"), forge.requests) == ("ready", [], [])
    assert SPINE not in product.load("context/scope.json")["files"]


def test_shards_stamp_nothing_and_their_merge_is_the_round(make_product):
    product = make_product(quick())
    shard = f"{product.repo.root}.shard"
    assert product.run("--shard", "1/1", "--out", shard).exit == 0
    assert product.records == []
    assert product.repo.validate("merge", shard).exit == 0
    assert (product.epic["status"], len(product.records)) == ("validated", 1)


def test_a_spine_that_cannot_take_the_stamp_is_left_whole(make_product):
    product = make_product(quick())
    product.edit(SPINE, "status: in_delivery", "status: &going in_delivery")
    product.edit(SPINE, "status: ready", "status: *going")
    spine = product.repo.read(SPINE)
    ran = product.run()
    assert (ran.exit, product.repo.read(SPINE), product.names("context")) == (3, spine, [])
    assert "can't be stamped without changing something else" in ran.stderr


def test_the_config_as_teams_have_it(tmp_path):
    (tmp_path / CONFIG).parent.mkdir(parents=True)
    (tmp_path / CONFIG).write_text(
        "stm: {base-path: ./old/}\nplatform: GitLab\nunknown: [1]\n"
        "gates:\n  default: on\n  classes: {standard: off}\n  plays: {validate: }\n"
        f"stm: {{base-path: {tmp_path}/work/issues/}}\nstm: {{other: 1}}\n"
        "evidence: {record: false, plays: {validate: yes}}\ngithub: {owner: acme, name: 2048}\n"
    )
    settings = read_settings(on_disk(tmp_path), tmp_path.resolve())
    assert (settings.issues, settings.project) == ("work/issues", "acme/2048")
    assert settings.checkpoint == (False, "gates.classes.standard")
    assert settings.evidence == (True, "evidence.plays.validate")


@pytest.mark.parametrize(
    ("branch", "issues"),
    [
        ("feature/512-export-v2", [512]),
        ("512", [512]),
        ("ana/2026/issue-7_x", [7, 2026]),
        ("release/2.1", []),
        ("feature/oauth2-login", []),
    ],
)
def test_the_issue_of_a_branch(branch, issues):
    assert branch_issues(branch) == issues


def test_a_product_that_git_ignores_is_stamped_all_the_same(make_product):
    product = make_product(quick() | {".gitignore": ".garura/\n"})
    product.write({"state.txt": "better"})
    ran = product.run()
    assert (ran.exit, product.epic["status"]) == (0, "validated"), ran
    assert product.repo.validate("status").exit == 0


def test_a_claimed_project_is_planned_though_git_shows_no_change_in_it(make_product):
    files = quick() | {"validate.yaml": ""}
    del files["pyproject.toml"], files["tally.py"], files["tests/test_split.py"]
    files[f"{LENS}/measure.md"] = files[f"{LENS}/measure.md"].partition("| Tests that")[0]
    for name in "abcd":
        files[f"{name}/pyproject.toml"] = f'[project]\nname = "{name}"\n'
        files[f"{name}/test_{name}.py"] = "def test_it():\n    assert 1\n"
    files[f"{ISSUE}/piece-reports/split.yaml"] = "files_modified: [{path: c/test_c.py}]"
    product = make_product(files)
    product.write({"a/new.py": ""})
    left_out = product.repo.validate("plan", "--json").json["left_out"]
    assert [left["check_id"] for left in left_out] == ["pytest.b", "pytest.d"]
