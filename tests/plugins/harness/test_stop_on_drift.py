from tests.core.commands import check, config
from tests.plugins.harness.test_hooks import prompt, stop


def test_a_turn_that_changed_only_an_ignored_file_is_checked(make_repo, tmp_path):
    counted = check("price", f"echo >>{tmp_path}/runs; grep -qx 10 made/price")
    repo = make_repo({"validate.yaml": config(counted), ".gitignore": "made/\n"})
    repo.write({"made/price": "10\n"})
    assert repo.run().exit == 0
    prompt(repo)
    repo.write({"made/.price.swp": "an editor's"})
    assert stop(repo) == {}
    assert (tmp_path / "runs").read_text() == "\n"
    repo.write({"made/price": "200\n"})
    assert stop(repo)["decision"] == "block"
