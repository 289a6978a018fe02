import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from validate_core.api import InputError, Splice, TypedFile

SAVED_AS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
LINES = st.lists(st.text("ab é表\t\f\u2028", min_size=1), max_size=5)


@given(LINES, LINES, LINES, LINES, st.sampled_from(SAVED_AS), st.sampled_from(["\n", "\r\n", "\r"]))
def test_only_the_named_lines_change(above, old, new, below, saved_as, end):
    def saved(lines):
        return saved_as[0] + "".join(line + end for line in lines).encode(saved_as[1])

    above = ["top", *above]
    file = TypedFile(saved(above + old + below), "f.md")
    splice = Splice(len(above) + 1, len(above + old), new)
    assert file.spliced([splice]) == saved(above + new + below)


def test_mixed_line_ends_and_an_open_last_line_stay():
    file = TypedFile(b"a\r\nb\nc\r\nd", "f.md")
    splices = [Splice.after(4, ["e"]), Splice(2, 2, ["B", "B2"]), Splice.after(0, ["top"])]
    assert file.spliced(splices) == b"top\r\na\r\nB\nB2\nc\r\nd\r\ne"
    assert TypedFile(b"", "f.md").spliced([Splice.after(0, ["a"])]) == b"a\n"
    with pytest.raises(ValueError, match="overlap"):
        file.spliced([Splice(1, 2, []), Splice(2, 3, [])])


def test_a_link_is_followed_and_an_edit_in_between_is_kept(tmp_path):
    real, link = tmp_path / "real.md", tmp_path / "link.md"
    real.write_text("a\n")
    link.symlink_to(real)
    file = TypedFile.read(link)
    file.write(link, [Splice.after(1, ["b"])])
    assert link.is_symlink()
    with pytest.raises(InputError, match="edited meanwhile"):
        file.write(link, [Splice.after(1, ["c"])])
    assert real.read_text() == "a\nb\n"
