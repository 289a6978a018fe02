import json
import shutil
from pathlib import Path

import pytest

from tests.core.commands import LINTER, check, config, linter

CHECKS = (
    check("build"),
    check("e2e", "echo no page; false", needs=["build"]),
    check("load", "echo p95=120 >$VALIDATE_MEASURES; echo $RANDOM >load.log", needs=["build"]),
    linter(),
)
FILES = {
    "validate.yaml": config(*CHECKS),
    "linter": LINTER,
    "a.txt": "BAD old\n",
    "measure.md": "## Metrics\n|Metric|Baseline|Target|Proof|\n|-|-|-|-|\n|p95||< 100|`load`|\n",
}


def shard(repo, part, *arguments):
    out = repo.root.with_name("shard-" + part.replace("/", "-of-"))
    ran = repo.run("--shard", part, "--out", str(out), *arguments)
    assert (ran.exit, ran.json["verdict"]) == (0, None)
    return str(out)


def without_tree(verdict):
    return verdict | {"tree": None}


def test_the_merged_verdict_equals_the_unsharded_one(make_repo):
    repo = make_repo(FILES)
    repo.write({"a.txt": "BAD old\nBAD new\n"})
    folders = [shard(repo, f"{index}/3") for index in (2, 1, 3)]
    assert repo.validate("status").exit == 1
    merged = repo.validate("merge", *folders, "--json")
    assert "no page" in repo.read(".validate/results/e2e.log")
    assert len(merged.findings) == 3
    assert without_tree(merged.json) == without_tree(repo.run().json)


def test_a_suite_is_split_by_file_and_its_coverage_joined(make_repo):
    names = ["add", "sub", "neg"]
    test = "import calc\n\n\ndef test_{0}():\n    assert calc.{0}(2) == 2\n"
    repo = make_repo(
        {
            "calc.py": "".join(f"def {name}(x):\n    return x\n\n\n" for name in names),
            "quality.md": "## Gates\n|Dimension|Bar|How checked|\n|-|-|-|\n|Coverage|100%||\n",
            **{f"test_{name}.py": test.format(name) for name in names},
        }
    )
    durations = repo.root.with_name("durations.json")
    seconds = {"test_add.py": 60, "test_sub.py": 30, "test_neg.py": 30}
    durations.write_text(json.dumps({"test_files": {"pytest": seconds}}))
    folders = [shard(repo, f"{index}/2", "--durations", str(durations)) for index in (1, 2)]
    ran = [json.loads(repo.read(f"{folder}/results/pytest.json")) for folder in folders]
    assert [result["measures"]["tests_total"] for result in ran] == [1, 2]
    assert repo.validate("merge", *folders).exit == 0
    measures = repo.result("pytest")["measures"]
    assert (measures["tests_passed"], measures["coverage_pct"]) == (3, 100)
    assert repo.validate("status").exit == 0


def test_shards_may_arrive_inside_the_checkout_without_their_hidden_files(make_repo):
    repo = make_repo({"validate.yaml": config(check("a"))})
    for index, folder in enumerate([shard(repo, "1/2"), shard(repo, "2/2")], 1):
        shutil.move(folder, repo.root / f"got/{index}")
        (repo.root / f"got/{index}/.gitignore").unlink()
    assert repo.validate("merge", "got/1", "got/2").exit == 0


def test_shards_that_are_not_one_whole_run_are_exit_2(make_repo, tmp_path):
    repo = make_repo({"validate.yaml": config(check("a"), check("b")), "data": "1\n"})

    def refusal(*folders):
        ran = repo.validate("merge", *folders, "--json")
        assert (ran.exit, ran.json["verdict"]) == (2, None)
        return ran.stderr

    one, two = shard(repo, "1/2"), shard(repo, "2/2")
    assert "missing shard: 2/2" in refusal(one)
    assert "repeated" in refusal(one, one, two)
    assert "has no shard.json" in refusal(one, str(tmp_path))
    assert "another number of shards" in refusal(one, shard(repo, "2/3"))
    (tmp_path / "other.yaml").write_text("checks: [{check_id: a, command: ':'}]")
    other_plan = shard(repo, "2/2", "--manifest", str(tmp_path / "other.yaml"))
    assert "another plan" in refusal(one, other_plan)
    two = shard(repo, "2/2")
    repo.write({"data": "2\n"})
    assert "another tree than this one" in refusal(one, two)
    assert "another tree" in refusal(one, shard(repo, "2/2"))


@pytest.mark.parametrize("part", ["0/2", "3/2", "two"])
def test_a_shard_is_counted_from_one(make_repo, part):
    assert make_repo(FILES).run("--shard", part).exit == 2


def test_files_that_only_the_timings_name_are_dealt_out_too(make_repo, tmp_path):
    documented = {f"{name}.py": '"""\n>>> 1 + 1\n2\n"""\n' for name in "ab"}
    files = {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n", **documented}
    files["test_c.py"] = "def test_c():\n    assert len('c') == 1\n"
    files["validate.yaml"] = config({"check_id": "t", "runner": "python", "class": "tests"})
    repo = make_repo(files)
    seconds = dict.fromkeys([*documented, "test_c.py"], 3)
    (timings := tmp_path / "d.json").write_text(json.dumps({"test_files": {"t": seconds}}))
    folders = [shard(repo, f"{index}/3", "--durations", str(timings)) for index in (1, 2, 3)]
    for folder in folders:
        assert len(json.loads(Path(folder, "results/t.json").read_text())["tests"]) == 1
    assert repo.validate("merge", *folders).exit == 0
    assert repo.result("t")["measures"]["tests_total"] == 3
