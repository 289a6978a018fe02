import pytest

from validate_core.api import globs, programs


@pytest.mark.parametrize(
    ("path", "pattern", "strictly", "loosely"),
    [
        ("a/b.x", "a/*.x", True, True),
        ("a/c/b.x", "a/*.x", False, True),
        ("b.x", "**/b.x", True, True),
        ("a/c/d/b.x", "a/**/b.x", True, True),
        ("a/b.y", "a/*.{x,y}", True, False),
        ("a/b", "a", False, False),
        ("A", "a", False, False),
    ],
)
def test_the_flavours_of_glob(path, pattern, strictly, loosely):
    assert globs.matches(path, pattern) == strictly
    assert globs.matches_loosely(path, pattern) == loosely


def test_batches_fit_a_command_line_and_lose_no_path():
    paths = [f"-{number:0100}" for number in range(3000)]
    batches = list(programs.batches(paths))
    assert [path for batch in batches for path in batch] == [f"./{path}" for path in paths]
    assert max(len(" ".join(batch)) for batch in batches) < 128 * 1024


def test_a_report_and_a_signature_follow_the_file(tmp_path):
    file = tmp_path / "report"
    assert (programs.read_json_report(file), programs.file_signature(file)) == (None, "missing")
    file.write_text("[1")
    before = programs.file_signature(file)
    assert programs.read_json_report(file) is None
    file.write_text("[1]")
    assert programs.read_json_report(file) == [1]
    assert programs.file_signature(file) != before
