import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from validate_core.errors import InputError
from validate_core.inputs.markdown import code_spans, parse_markdown

PAGE = """\
Before any heading.

# Epic

**Owner:** shop team

## Steps

- [x] **Open:** the [list](docs/a%20b.md)
  - Wait: 2 s
- [ ] close it
  ```sh
  make stop
  ```

<!-- ## Hidden -->

## Done when
"""


def test_each_part_stands_under_its_heading_with_its_lines():
    page = parse_markdown(PAGE, "epic.md")
    spans = [(part.title, part.line, part.end_line) for part in page.walk()]
    assert spans == [("", 1, 18), ("Epic", 3, 18), ("Steps", 7, 17), ("Done when", 18, 18)]
    assert page.find("epic")[0].paragraphs[0][3:] == ("Owner", "shop team")
    (steps,) = page.find("STEPS")
    first, second = steps.bullets
    assert (first.label, first.value, first.checked, first.line) == ("Open", "the list", True, 9)
    assert (first.children[0].label, first.children[0].value) == ("Wait", "2 s")
    assert (second.checked, second.fences[0].content) == (False, "make stop\n")
    assert steps.labelled("open") == first
    assert steps.links == [("list", "docs/a b.md", 9)]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("<200 ms and >5", "<200 ms and >5"),
        ("&lt; 5 &amp;&amp; &ge; 1", "< 5 && ≥ 1"),
        ("a<br>b", "a; b"),
        ("<code>x</code>", "`x`"),
        ("on <port>", "on <port>"),
        ("snake_case_name", "snake_case_name"),
        ("~~all gone~~", "all gone"),
        ("8\u200b0%", "80%"),
        ("≥ 80%[^1]", "≥ 80%"),
        ("< 2 s<sup>1</sup>", "< 2 s¹"),
    ],
)
def test_a_cell_is_its_rendered_text(typed, shown):
    (table,) = parse_markdown(f"|a|b|\n|-|-|\n|x|{typed}|", "a.md").tables()
    assert table.rows()[0].cells == ("x", shown)


def test_code_that_holds_backticks_comes_back_whole():
    (paragraph,) = parse_markdown("run `` echo `date` `` or `ls`", "a.md").paragraphs
    assert code_spans(paragraph.text) == ("echo `date`", "ls")


@pytest.mark.parametrize("step", ["> ", "- "])
def test_deep_nesting_is_refused(step):
    with pytest.raises(InputError, match="nested deeper"):
        parse_markdown(step * 101 + "x", "a.md")


words = st.text("ab1 |*_<>&#[]~\\é≥", min_size=1, max_size=8).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(words, words), min_size=1, max_size=4),
    st.sampled_from(["| {} | {} |", "{} | {}", "|{}|{}", "  | **{}** | {} |  "]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(0, 3),
)
def test_a_table_gives_back_what_was_written(rows, form, line_end, gap):
    def typed(row):
        return form.format(*(re.sub(r"[|*_<>&#\[\]~\\]", r"\\\g<0>", cell) for cell in row))

    lines = [*[""] * gap, typed(("A", "B")), "|:-|-:|", *map(typed, rows)]
    (table,) = parse_markdown(line_end.join(lines), "a.md").tables()
    assert [row[:2] for row in table.rows()] == [(r, n) for n, r in enumerate(rows, gap + 3)]


PIECES = [
    "#",
    "|-",
    "|",
    "|---|",
    "```",
    "`",
    "<!--",
    "-->",
    "**",
    "~~",
    ">",
    "-",
    "[",
    "](",
    ")",
    "<h2>",
    "</h2>",
    "<br>",
    "a:",
    "\\",
    "---",
]


@given(st.lists(st.sampled_from([*PIECES, *"\n\n\n\n\n    \t"]), max_size=40).map("".join))
def test_any_text_is_read_or_refused_with_its_line(text):
    last = text.count("\n") + 1
    for section in parse_markdown(text, "a.md").walk():
        parts = [section, *section.paragraphs, *section.bullets, *section.broken_tables]
        with contextlib.suppress(InputError):
            parts += [row for table in section.tables() for row in table.rows()]
        assert all(1 <= part.line <= last for part in parts)
