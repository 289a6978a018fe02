import re
import textwrap

import pytest

from tests.plugins.guard import spellings
from tests.plugins.guard.guarding import by_file, guard

LAYOUTS = {
    "python": ("tests/test_{n}.py", "from shop import F\n\n{above}\ndef test_n{n}():\n{body}\n"),
    "javascript": ("test/n{n}.test.ts", "it{above}('n{n}', async function () {{\n{body}\n}})\n"),
    "java": (
        "src/test/N{n}Test.java",
        "class N{n}Test {{\n{above} @Test void t() {{\n{body}\n}} }}",
    ),
    "csharp": (
        "A.Tests/N{n}.cs",
        "class N{n} {{\n{above} [Fact] public void T() {{\n{body}\n}} }}",
    ),
}


def source(template, number, code):
    if code is None:
        return "\n"
    above, _, body = code.rpartition("|")
    written = template.format(n=number, above=above, body=textwrap.indent(body, "    "))
    return re.sub(r"\bF\b", f"f{number}", written)


@pytest.mark.parametrize("language", LAYOUTS)
def test_each_edit_of_a_test_blocks_is_noted_or_passes(make_repo, language):
    name, template = LAYOUTS[language]
    rows = {
        name.format(n=n): (n, *row) for n, row in enumerate(getattr(spellings, language.upper()))
    }
    repo = make_repo({path: source(template, n, old) for path, (n, old, _, _) in rows.items()})
    repo.write({path: source(template, n, new) for path, (n, _, new, _) in rows.items()})

    ran = guard(repo)

    found = by_file(ran)
    wrong = [(row[1:], found.get(path)) for path, row in rows.items() if found.get(path) != row[3]]
    assert not wrong, "\n".join(map(repr, wrong))
    assert ran.exit == 1
