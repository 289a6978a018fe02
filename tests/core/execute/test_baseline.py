"""Static findings count when the change brought them."""

from tests.core.commands import LINTER, config, linter

FILLER = "".join(f"line {number}\n" for number in range(20))
FILES = {"validate.yaml": config(linter()), "linter": LINTER, "a.txt": FILLER + "BAD one\n"}


def test_old_debt_is_a_note_though_its_line_and_its_file_move(make_repo):
    repo = make_repo(FILES)
    repo.commit({"a.txt": None, "deep/b.txt": "new top\n" + FILLER + "    BAD one\n"})
    ran = repo.run()
    assert ran.exit == 0
    assert [note["location"] for note in ran.notes] == ["deep/b.txt:22"]


def test_a_copy_of_an_old_finding_is_new(make_repo):
    repo = make_repo(FILES)
    repo.write({"a.txt": "BAD one\n" + FILLER + "BAD one\n"})
    assert [finding["location"] for finding in repo.run().findings] == ["a.txt:1"]


def test_a_swap_does_not_net_to_zero_and_its_fingerprint_survives_a_move(make_repo):
    repo = make_repo(FILES)
    repo.write({"a.txt": FILLER + "BAD two\n"})
    first = repo.run().finding(rule="no-bad", location="a.txt:21")
    repo.write({"a.txt": "top\n" + FILLER + "BAD two\n"})
    assert repo.run().finding(location="a.txt:22")["fingerprint"] == first["fingerprint"]


def test_with_no_change_every_finding_is_a_note(make_repo):
    ran = make_repo(FILES).run()
    assert (ran.exit, len(ran.notes)) == (0, 1)


def test_an_absolute_bar_counts_old_debt(make_repo):
    lens = "## Gates\n| Dimension | Bar | How checked |\n|-|-|-|\n| Lint | 0 errors | linter |\n"
    repo = make_repo({**FILES, "quality.md": lens})
    repo.write({"other": "x\n"})
    assert repo.run().finding(kind="gate-failed")["id"] == "lint"
