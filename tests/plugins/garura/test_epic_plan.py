import os
import pty
import subprocess

import pytest

from tests.plugins.garura.product import (
    CONFIG,
    DOC,
    ISSUE,
    KNOWLEDGE,
    LENS,
    QUICK_CONFIG,
    SPINE,
    example,
    quick,
)
from validate_core.api import Surface, Tree, learnings
from validate_core.testing import validate_command
from validate_plugins.garura.remote_work import reasons_against
from validate_plugins.garura.spine import Product
from validate_plugins.garura.surface import surface_of

UNGROUNDED = "  - {check_id: words, command: 'cd . && env A=1 wc -w state.txt'}\n"


def test_a_tool_with_no_learning_gets_a_proposal_and_waits_at_the_checkpoint(make_product):
    product = make_product(quick(checks=UNGROUNDED))

    ran = product.run()

    assert (ran.exit, product.epic["status"], product.records) == (3, "in_delivery", []), ran
    assert "--yes" in ran.json["errors"][0]
    choices = product.load("context/plan/check-choices.yaml")["validate"]["choices"]
    proposal = f"{ISSUE}/context/plan/proposals/gap-wc.md"
    assert [(choice["value"], *choice["grounds"][0].values()) for choice in choices] == [
        ("suite", "kb", "technology/suite"),
        ("wc", "proposal", proposal),
    ]
    assert f"{KNOWLEDGE}/technology/wc.md" in product.repo.read(proposal)
    front, _ = product.evidence()
    assert (front["status"], front["exit_reason"]) == ("HALTED", "stop_condition_unmet")

    product.write({f"{KNOWLEDGE}/technology/wc.md": "# wc\n\nCounts words.\n"})
    assert product.run().json["round"] == 1
    assert product.names("context/plan/proposals/*") == []
    assert "skipped: the plan has no proposals and no notes" in product.evidence()[1]


def test_the_checkpoint_takes_a_typed_answer(make_product):
    product = make_product(quick(checks=UNGROUNDED))
    for answer, exit_code, outcome in (("no", 3, "declined"), ("Yes", 0, "approved")):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, f"{answer}\n".encode())
        ran = subprocess.run(
            [*validate_command(), "run"],
            cwd=product.repo.root,
            env=product.repo.env,
            stdin=terminal,
            capture_output=True,
            text=True,
        )
        os.close(keyboard)
        os.close(terminal)
        assert ran.returncode == exit_code, ran
        assert "$ cd . && env A=1 wc -w state.txt" in ran.stderr
        assert f"It was {outcome}" in product.evidence()[1]


def test_stacks_that_disagree_are_notes_and_a_checkpoint_that_is_off_is_recorded(make_product):
    product = make_product(quick() | {"web/package.json": "{}", "tests/data/go.mod": ""})
    product.edit(f"{LENS}/architecture.md", "| Library |", "| API | Spring Boot | 3 |\n| Library |")
    assert product.run().exit == 3
    assert product.load("context/plan/checks.yaml")["notes"] == [
        f"web/package.json is a Node project, which {LENS}/architecture.md doesn't name.",
        f"{LENS}/architecture.md:7 names Spring Boot, but the repository has no Java code.",
    ]

    product.edit(CONFIG, "  default: on", "  default: on\n  plays: {validate: off}")
    assert product.run().exit == 0
    assert "skipped: `gates.plays.validate` is off" in product.evidence()[1]


def test_a_pick_with_no_ground_at_all_stops_the_run(make_product):
    product = make_product(quick(checks=UNGROUNDED))
    product.write({f"{ISSUE}/context/plan/proposals": "a file in the folder's place"})
    ran = product.run("--yes")
    assert (ran.exit, product.records) == (3, [])
    assert "`wc` has no learning" in ran.json["errors"][0]


def test_the_tools_of_the_example_are_all_in_our_knowledge_base(make_product):
    checks = make_product(example()).repo.validate("plan", "--json").json["checks"]
    assert {"pytest", "ruff"} <= {c["tool"] for c in checks if not c["command"]} <= set(learnings())


def test_the_profile_gives_its_floors_and_lists_the_rest(make_product):
    product = make_product(quick())
    gate = "coverage at or above 80% and every module has an owner"
    product.edit(SPINE, "every rule has a test", gate)
    ran = product.run()
    assert ran.finding(id="profile-testability")["kind"] == "gate-unmeasured"
    assert [note["citation"].rpartition(": ")[2] for note in ran.notes] == [
        "every module has an owner",
        "no names or amounts leave the device",
    ]


def test_the_profiles_keys_are_read_in_any_letter_case(make_product):
    product = make_product(quick())
    product.edit(SPINE, "gate: every rule has a test", "Gate: coverage at or above 80%")
    product.edit(SPINE, "nfr:", "NFR:")
    assert product.run().finding(id="profile-testability")["kind"] == "gate-unmeasured"


def test_an_issue_ref_that_yaml_takes_for_a_comment_is_explained(make_product):
    product = make_product(quick())
    product.edit(SPINE, '"#512"', "#512")
    assert '"#512" with its quotes' in product.run().stderr


def test_a_change_cannot_move_its_epic_to_an_easier_slice_or_surface(make_product):
    files = quick()
    files[SPINE] = files[SPINE].replace("surface_type: library", "surface_type: cli", 1)
    files[DOC] = "## Surface\n\n- Human run target: `cat state.txt`\n"
    product = make_product(files)
    easier = LENS.replace("bills", "easy")
    product.write({f"{easier}/quality.md": files[f"{LENS}/quality.md"]})
    product.edit(SPINE, "slices:\n", "slices:\n  - {id: easy, record: money/slices/easy.yaml}\n")
    product.edit(SPINE, "slice_ref: money/bills", "slice_ref: easy")
    product.edit(SPINE, "surface_type: cli", "surface_type: library")

    ran = product.run("--no-stamp")

    said = " ".join(found["citation"] for found in ran.findings)
    assert "Tests that pass" in said, ran
    assert "from cli to library" in said


def test_a_missing_quality_lens_is_never_no_bars(make_product):
    product = make_product(quick())
    product.write({f"{LENS}/quality.md": None})
    ran = product.run("--yes")
    assert ran.exit == 2
    assert ran.json["errors"][0].startswith(f"{LENS}/quality.md: the quality lens")


@pytest.mark.parametrize(
    ("in_spine", "in_doc", "declared", "kind"),
    [
        ("", "", "library", "surface-unknown-type"),
        ("desktop", "desktop", "", "surface-unknown-type"),
        ("library", "library", "cli", "surface-mismatch"),
        ("library", "cli", "", "surface-mismatch"),
        ("server_api", "", "", "surface-unmeasured"),
        ("service_read_model", "", "", None),
    ],
)
def test_the_spines_type_rules(make_product, in_spine, in_doc, declared, kind):
    files = quick()
    files[SPINE] = files[SPINE].replace("surface_type: library", f"surface_type: {in_spine}", 1)
    files[DOC] = files[DOC].replace("Type: library", f"Type: {in_doc}")
    files["validate.yaml"] += f"surface: {{type: {declared}}}\n" if declared else ""
    product = make_product(files)
    ran = product.run("--yes")
    assert [found["kind"] for found in ran.findings] == ([kind] if kind else []), ran
    assert product.epic["surface_verified"] == (kind is None)


def described(kind, lines, declared=None):
    files = example() | {DOC: f"# Epic\n\n## Surface\n\n{lines}\n"}
    files[SPINE] = files[SPINE].replace("surface_type: library", f"surface_type: {kind}")
    tree = Tree(dict.fromkeys(files, "100644"), lambda path: files[path].encode())
    product = Product.read(tree, None)
    return surface_of(product, product.epics[0], tree, declared)[0]


@pytest.mark.parametrize(
    ("kind", "typed", "target"),
    [
        ("web_dashboard", "open http://localhost:<port>/app.", "http://localhost:{port}/app"),
        ("server_api", "`localhost:<PORT>/orders` in curl", "http://localhost:{port}/orders"),
        ("web_dashboard", "the dashboard in a browser", None),
        ("cli", "run `tally split 900 3` and read it", "tally split 900 3"),
        ("cli", "python3 tally.py 900 3", "python3 tally.py 900 3"),
        ("cli", "`tally split <cents>`", None),
        ("cli", "go to a terminal and split a bill", None),
    ],
)
def test_the_target_in_what_a_person_wrote(kind, typed, target):
    assert described(kind, f"* **Human run target:** {typed}").target == target


@pytest.mark.parametrize(
    ("typed", "pages"),
    [
        ('"Orders, open", “Tom’s bills”', ("Orders, open", "Tom’s bills")),
        ('"Orders" and "Bills" (both in the menu, at the top)', ("Orders", "Bills")),
        ("Orders, Bills.", ("Orders", "Bills")),
        ('"Orders", Bills', ("Orders", "Bills")),
        ("\n  - Orders\n  - 'Bills'", ("Orders", "Bills")),
        ("n/a (no pages)", ()),
    ],
)
def test_the_pages_that_must_open(typed, pages):
    declared = Surface("web_dashboard", start="./serve", must_open=("/health",))
    surface = described("web_dashboard", f"- Must open: {typed}", declared)
    assert (surface.start, surface.must_open) == ("./serve", ("/health", *pages))


def test_a_plan_that_would_deploy_is_refused_before_anything_runs(make_product):
    files = quick() | {"deploy.sh": "#!/bin/sh\ntouch deployed\n"}
    product = make_product(files)
    product.write({"validate.yaml": QUICK_CONFIG + "  - {check_id: ship, command: ./deploy.sh}\n"})
    ran = product.run("--yes")
    assert (ran.exit, (product.repo.root / "deployed").exists()) == (2, False)
    assert ran.json["errors"] == [
        "validate.yaml:7: an epic's checks are local, but the check `ship` would deploy "
        "(`deploy.sh`)"
    ]


# These commands are only read as text.
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("pytest && kubectl -n shop apply -f k8s/", "deploy"),
        ("bash -ec 'cd infra; terraform apply'", "deploy"),
        ("CI=1 npx vercel --prod", "deploy"),
        ("npm test\nnpm run deploy", "deploy"),
        ("sh scripts/deploy.sh staging", "deploy"),
        ("test $(curl -s https://shop.invalid/health) = ok", "probe shop.invalid"),
        ("curl -fsS shop.invalid/health", "probe shop.invalid"),
        ("curl http://localhost@shop.invalid/", "probe shop.invalid"),
        ("uv run pytest --base-url=https://shop.invalid", "probe shop.invalid"),
        ("BASE_URL=https://shop.invalid npx playwright test", "probe shop.invalid"),
        ("curl -sSo page.html --max-time 2.5 http://127.0.0.1:8000/ > out.txt", None),
        ("curl -o out.json http://localhost:$PORT/ http://[::1]/", None),
        ("kubectl apply --dry-run=client -f k8s/ && terraform validate", None),
        ("python manage.py check --deploy; pytest -k deploy tests/deploy", None),
        ("shellcheck deploy.sh && bash -n deploy.sh && npx prisma migrate deploy", None),
        ("! grep -r 'curl https://shop.invalid' src # no git push", None),
        ("PIP_INDEX_URL=https://mirror.invalid pip check", None),
    ],
)
def test_which_commands_are_not_local(command, reason):
    found = next(reasons_against(command), None)
    assert (found and found.partition(" (")[0]) == reason


def test_a_learning_of_ours_is_offered_to_the_project_and_asks_for_no_approval(make_product):
    product = make_product(quick(checks="  - {check_id: style, command: ruff --version}\n"))
    assert product.run().exit == 0
    choices = product.load("context/plan/check-choices.yaml")["validate"]["choices"]
    offer, learning = choices[1]["grounds"]
    assert (offer["source_type"], learning) == ("proposal", {"source_type": "kb", "source": "ruff"})
    assert learnings()["ruff"].read_text() in product.repo.read(offer["source"])


def test_a_constant_blocks_even_where_the_branch_brings_the_lens(make_product):
    files = quick()
    lens = files.pop(f"{LENS}/measure.md") + "| Speed | | < 1 s | a timing check |\n"
    product = make_product(files)
    check = "  - {check_id: speed, command: 'echo speed=0.1 >> $VALIDATE_MEASURES'}\n"
    product.write({f"{LENS}/measure.md": lens, "validate.yaml": QUICK_CONFIG + check})
    assert product.run("--yes").finding(rule="measures-nothing")["location"] == "validate.yaml:7"
