from pathlib import Path

import pytest

from tests.core.commands import check, config
from tests.core.plugins import install

CHECK = check("a", "./tool && ! grep -rq BROKEN src", inputs=["src/**"])
FILES = {
    "validate.yaml": config(CHECK),
    "tool": "#!/bin/sh\n",
    "src/data": "1\n",
    "README": "",
    ".gitignore": ".env\n",
}


def is_remembered(repo, *arguments):
    repo.run(*arguments)
    return repo.result("a")["cached"]


def test_a_pass_is_remembered_while_its_inputs_stand(make_repo):
    repo = make_repo(FILES)
    assert not is_remembered(repo)
    repo.commit({"README": "edited\n"})
    assert is_remembered(repo)
    assert not is_remembered(repo, "--no-cache")


@pytest.mark.parametrize(
    "edit",
    [
        {"src/data": "2\n"},
        {"src/data": None, "src/renamed": "1\n"},
        {"src/new": ""},
        {"src/.env": "ignored by git\n"},
        {"tool": "#!/bin/sh\n# version 2\n"},
        {"validate.yaml": config(CHECK | {"timeout": 99})},
    ],
)
def test_nothing_that_it_depends_on_may_change(make_repo, edit):
    repo = make_repo(FILES)
    repo.run()
    repo.write(edit)
    assert not is_remembered(repo)


def test_a_pass_is_not_kept_for_settings_that_changed_under_it(make_repo):
    edits = check("a", "grep -q good .env && echo bad >.env", inputs=["*"])
    repo = make_repo(FILES | {"validate.yaml": config(edits), ".env": "good\n"})
    assert (repo.run().exit, repo.run().exit) == (0, 1)


def test_in_ci_a_plugin_that_is_installed_anew_keeps_its_results(make_repo):
    repo = make_repo(FILES | {"validate.yaml": config({"check_id": "a", "runner": "mine"})})
    runner = """
        class Mine(Runner):
            name = 'mine'
            def run(self, job): return Evidence(exit=job.run('true').exit)
            def cache_key(self, job): return '1'
        @hookimpl
        def validate_runners(): return [Mine()]
    """
    install(repo, runner)
    repo.env["CI"] = "true"
    module = Path(repo.env["PYTHONPATH"], "outside.py")
    repo.run()
    module.write_text(module.read_text())
    assert is_remembered(repo)
    module.write_text(module.read_text() + "# edited\n")
    assert not is_remembered(repo)


def test_the_environment_steers_a_result(make_repo):
    repo = make_repo(FILES)
    repo.run()
    for name in ("FEATURE_FLAG", "TERMS_URL", "CI_MODE", "SSH_HOST", "VALIDATE_EMAILS"):
        repo.env[name] = "on"
        assert not is_remembered(repo), name


def test_the_next_job_or_terminal_has_the_same_environment(make_repo):
    repo = make_repo(FILES)
    repo.env |= {"GITLAB_CI": "true", "CI_JOB_ID": "1", "TERM": "xterm"}
    repo.run("--base", "main")
    repo.env |= {"CI_JOB_ID": "2", "TERM": "dumb", "SSH_TTY": "/dev/pts/1"}
    assert is_remembered(repo, "--base", "main")


@pytest.mark.parametrize(
    "inputs", ["src/**, README", ["src\\data"], ["src/{data,more}"], ["README", "scr/**"]]
)
def test_a_pattern_that_matches_nothing_keeps_no_pass_alive(make_repo, inputs):
    repo = make_repo(FILES | {"validate.yaml": config(CHECK | {"inputs": inputs})})
    repo.run()
    assert is_remembered(repo)
    repo.write({"src/data": "BROKEN\n"})
    assert repo.run().exit == 1


def test_what_a_check_needs_may_build_its_inputs_anew(make_repo):
    build = check("build", "cp src/* .env", inputs=["src/**"])
    test = check("a", "grep -q 1 .env", inputs=[".env", "tool"], needs=["build"])
    repo = make_repo({**FILES, "validate.yaml": config(build, test), ".env": ""})
    repo.run()
    repo.write({"README": "edited\n"})
    assert is_remembered(repo)
    repo.write({"src/data": "2\n"})
    assert repo.run().finding(id="a", kind="check-failed")


@pytest.mark.parametrize("folder", ["shared", "../outside"])
@pytest.mark.parametrize("name", ["data", "."])
def test_a_link_among_the_inputs_stands_for_what_it_leads_to(make_repo, folder, name):
    repo = make_repo({**FILES, f"{folder}/data": "1"})
    (repo.root / "src/link").symlink_to(f"../{folder}/{name}")
    repo.run()
    assert is_remembered(repo)
    repo.write({f"{folder}/data": "22"})
    assert not is_remembered(repo)


def test_a_clone_within_the_work_tree_counts(make_repo):
    repo = make_repo(FILES)
    repo.git("init", "-q", "src/vendored")
    repo.write({"src/vendored/data": "1"})
    repo.run()
    assert is_remembered(repo)
    repo.write({"src/vendored/data": "BROKEN"})
    assert repo.run().exit == 1


def test_a_program_that_a_script_starts_counts(make_repo):
    repo = make_repo({**FILES, "tool": "#!/bin/sh\nhelper", "../bin/helper": "#!/bin/sh\n"})
    repo.env["PATH"] = f"{repo.root.parent}/bin:{repo.env['PATH']}"
    assert repo.run().exit == 0
    repo.write({"../bin/helper": "#!/bin/sh\nexit 1"})
    assert repo.run().exit == 1


def test_errors_audits_and_commands_with_no_inputs_always_run(make_repo):
    checks = (
        check("plain"),
        check("error", "no-such-tool", inputs=["src/**"]),
        check("audit", inputs=["src/**"], **{"class": "audit"}),
    )
    repo = make_repo({**FILES, "validate.yaml": config(*checks)})
    repo.run(), repo.run()
    assert not any(repo.result(each["check_id"])["cached"] for each in checks)


def test_a_corrupt_or_unusable_cache_is_only_a_miss(make_repo):
    repo = make_repo(FILES)
    repo.run()
    [entry] = Path(repo.env["VALIDATE_CACHE_DIR"]).glob("results/*.z")
    entry.write_text('{"evidence": {}}')
    assert not is_remembered(repo)
    repo.env["VALIDATE_CACHE_DIR"] = str(entry / "not-a-folder")
    assert repo.run().exit == 0


def test_a_pass_on_files_that_changed_under_it_is_not_kept(make_repo):
    fixes = check("a", "echo fine >src/data", inputs=["src/**"])
    repo = make_repo({**FILES, "validate.yaml": config(fixes)})
    repo.run()
    repo.git("checkout", "src")
    assert repo.run().finding(kind="tree-modified")


def test_only_never_validates_by_omission(make_repo):
    repo = make_repo({**FILES, "validate.yaml": config(CHECK, check("b"))})
    assert repo.run("--only", "b").finding(id="a")["kind"] == "gate-unmeasured"
    assert repo.run().exit == 0
    assert repo.run("--only", "b").exit == 0
    assert repo.run("--only", "c").exit == 2


@pytest.mark.parametrize("more", [{}, {"validate.yaml": config(check("a"))}])
def test_the_guard_reads_a_change_again_unless_it_cleared_the_very_same(make_repo, tmp_path, more):
    repo = make_repo(FILES | more)
    rule = f"""
        class Rule(GuardRule):
            name = 'mine'
            def review(self, review):
                open('{tmp_path}/reviews', 'a').write('.')
                blocks = b'bad' in review.change.tree.read_bytes('README')
                yield Finding('suspect-pattern', 'guard', 'seen', 'README', 'f', blocks=blocks)
        @hookimpl
        def validate_guard_rules(): return [Rule()]
    """
    install(repo, rule)
    repo.write({"README": "fine\n"})
    assert repo.run().notes == repo.run().notes != []
    assert (tmp_path / "reviews").read_text() == "."
    repo.write({"README": "bad\n"})
    assert (repo.run().exit, repo.result("a")["cached"]) == (1, not more)
