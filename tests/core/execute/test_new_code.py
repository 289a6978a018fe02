"""Which lines a bar on changed lines counts, whatever tool wrote the report."""

import textwrap

import pytest

from tests.core.commands import check, config

BAR = (
    "## Gates\n| Dimension | Bar | How checked |\n|-|-|-|\n| Coverage | 80% of changed lines | |\n"
)
FILES = {
    "quality.md": BAR,
    "validate.yaml": config(check("lines", "cp hits {out}/lcov.info", reports=["{out}/lcov.info"])),
}


def counted(make_repo, base, change, listed):
    """The changed lines by file, where the report lists the lines of `listed` and none ran."""
    repo = make_repo(FILES | base)
    hits = "".join(
        f"SF:{path}\n" + "".join(f"DA:{line},0\n" for line in lines) + "end_of_record\n"
        for path, lines in listed.items()
    )
    repo.write(change | {"hits": hits})
    ran = repo.run()
    files = repo.result("lines")["coverage"]
    changed = {file["path"]: sorted(file["changed"]) for file in files if file.get("changed")}
    assert bool(ran.findings) == bool(changed), ran
    return changed


EVERY_LINE = range(1, 30)
PYTHON = "def tax(net):\n    return round(\n        net * 0.19,\n        2,\n    )\n"
ARROW = "export const tax = (net) =>\n  round(\n    net * 0.19,\n    2,\n  );\n"
CALLBACK = "function later() {\n  wait(() => {\n    ring();\n  },\n  500);\n}\n"
SWITCH = "function f(a) {\n  switch (a) {\n    case 1:\n      return 2;\n  }\n}\n"
JAVA = (
    "class T {\n  int tax(int n) {\n    return max(\n      n * 19,\n      2,\n      1);\n  }\n}\n"
)
GO = "package t\n\nfunc Tax(n int) int {\n\treturn max(\n\t\tn*19,\n\t\t2,\n\t)\n}\n"
QUERY = 'def query():\n    return """\n        select a\n        # from b\n    """\n'


@pytest.mark.parametrize(
    ("path", "source", "old", "new", "listed", "expected"),
    [
        ("t.py", PYTHON, "0.19", "0.2", [2], [2]),
        ("t.py", PYTHON, "        2,\n", "", [2], [2]),
        ("t.py", PYTHON, "        2,", "        # 2,", [2], [2]),
        ("t.py", QUERY, "from b", "from c", [2], [2]),
        ("t.js", ARROW, "0.19", "0.2", [1, 2], [2]),
        ("t.js", ARROW, "    2,\n", "", [1, 2], [2]),
        ("t.js", ARROW, "0.19", "0.2", EVERY_LINE, [3]),
        ("t.js", CALLBACK, "500", "50", [2, 3], [2]),
        ("t.js", SWITCH, "case 1", "case 3", [2, 4], [4]),
        ("T.java", JAVA, "19", "20", [1, 3], [3]),
        ("T.java", JAVA, "      2,\n", "", [1, 3], [3]),
        ("T.cs", JAVA, "19", "20", [3], [3]),
        ("t.go", GO, "\t\t2,\n", "", range(3, 9), [4]),
        ("t.rs", "fn t() {\n  max(\n    19,\n    2,\n  );\n}\n", "19", "20", [1, 2], [2]),
        ("t.py", "if a:\n    b()\n    c()\n", "    c()", "c()", [1, 2, 3], [3]),
        ("t.py", "def f():\n    a()\n    b()\n", "a()\n    b()", "b()\n    a()", [2, 3], [3]),
    ],
)
def test_an_edit_anywhere_in_a_statement_counts(
    make_repo, path, source, old, new, listed, expected
):
    change = {path: source.replace(old, new)}
    assert counted(make_repo, {path: source}, change, {path: listed}) == {path: expected}


TYPED = "export function tax(net: number) {\n  const rate = find(net);\n  return net * rate;\n}\n"


@pytest.mark.parametrize(
    ("path", "source", "old", "new"),
    [
        ("t.py", PYTHON, "0.19,", "0.19,  # The usual rate."),
        ("t.py", PYTHON, "        2,", "        # Cents.\n        2,"),
        ("t.py", PYTHON, "(net):", '(\n    net: float,\n) -> float:\n    """In euros."""'),
        ("t.py", "def f():\n    a()\n    b()\n", "    a()\n", ""),
        ("t.ts", TYPED, "rate = find(net)", "rate: Rate = find<Rate>(net)! as Rate"),
        ("t.ts", TYPED, "export", "interface Rate {\n  value: number;\n}\n\nexport"),
        ("t.ts", TYPED, "  return", "  /* Not\n     rounded. */\n  return"),
        ("T.java", JAVA, "  int tax", "  @Deprecated\n  public int tax"),
        ("t.go", GO, "\treturn", "\t// At least two.\n\n\treturn"),
        ("t.go", GO, "func", "type Rate struct {\n\tValue int\n}\n\nfunc"),
    ],
)
def test_comments_and_types_are_not_code(make_repo, path, source, old, new):
    change = {path: source.replace(old, new)}
    assert counted(make_repo, {path: source}, change, {path: EVERY_LINE}) == {}


@pytest.mark.parametrize(
    ("name", "inert", "running"),
    [
        (".py", '"""Prices.\n\nIn euros.\n"""\n', "RATE = 19\n"),
        (".ts", "import { A } from './a';\nexport type B = {\n  a: A;\n};\n", "run();\n"),
        (".java", "package a;\ninterface B {\n  int c();\n}\n", "class D { int e = f(); }\n"),
        (
            ".cs",
            "namespace A;\npublic interface IB : IC\n{\n  int D { get; }\n  void E();\n}\n",
            "class F { int G() => 1; }\n",
        ),
        (".go", "package a\n\ntype B interface {\n\tC() int\n}\n", "func D() { e() }\n"),
    ],
)
def test_a_file_that_the_report_lacks_counts_only_if_it_can_run(make_repo, name, inert, running):
    change = {f"inert{name}": inert, f"running{name}": inert + running}
    found = counted(make_repo, {f"old{name}": running}, change, {f"old{name}": [1]})
    assert found == {f"running{name}": [inert.count("\n") + 1]}


STAYS = "".join(f"def stays_{n}():\n    return {n}\n\n\n" for n in range(9))
RECEIPT = """\
def receipt(items):
    lines = []
    for item in items:
        lines.append(describe(item.name, item.price))
    lines.append(total_of(items))
    return lines
"""
INNER = RECEIPT.partition("\n")[2]
OTHER = "def names(people):\n    lines = []\n    lines += people\n    return lines\n"


@pytest.mark.parametrize(
    ("left", "written", "expected"),
    [
        ("", RECEIPT, []),
        ("", "from shop import describe, total_of\n" + RECEIPT, []),
        ("", "class Till:\n" + textwrap.indent(RECEIPT, "    "), []),
        ("", RECEIPT.replace("total_of", "sum_of"), [5]),
        ("", RECEIPT.replace("receipt", "bill"), [1]),
        ("", RECEIPT + RECEIPT, [7, 8, 9, 10, 11, 12]),
        ("", OTHER, [1, 2, 3, 4]),
        (RECEIPT, RECEIPT, [1, 2, 3, 4, 5, 6]),
        ("def receipt(items):\n", "def rows(items):\n    check(items)\n" + INNER, [1, 2]),
    ],
)
def test_moved_code_is_not_new_but_its_copies_and_edits_are(make_repo, left, written, expected):
    change = {"shop.py": STAYS + left, "till.py": written}
    listed = {"till.py": EVERY_LINE, "shop.py": []}
    found = counted(make_repo, {"shop.py": STAYS + RECEIPT}, change, listed)
    assert found.get("till.py", []) == expected


def test_code_that_comes_from_a_test_is_new(make_repo):
    change = {"test_shop.py": STAYS, "till.py": RECEIPT}
    found = counted(make_repo, {"test_shop.py": STAYS + RECEIPT}, change, {"till.py": [2]})
    assert found == {"till.py": [2]}


@pytest.mark.parametrize(
    ("source", "target", "before", "after"),
    [
        ("a.js", "b.ts", "function f(n) {\n  g(n);\n}\n", "export function f(n: N) {\n  g(n)\n}\n"),
        ("A.java", "B.java", "class A {\n  int f() {\n    return 1;\n  }\n}\n", None),
        ("a.go", "b.go", GO, GO),
    ],
)
def test_a_function_moves_in_other_languages(make_repo, source, target, before, after):
    remark = "".join(f"// Remark {n}.\n" for n in range(20))
    change = {source: remark, target: after or before.replace("class A", "class B")}
    assert counted(make_repo, {source: remark + before}, change, {target: EVERY_LINE}) == {}


LOCK = (
    "(door):\n    door.bolt.extend_fully()\n    door.alarm.switch_on()\n    return door.report()\n"
)
UNLOCK = (
    "(door):\n    door.alarm.switch_off()\n    door.bolt.pull_back()\n    return door.greet()\n"
)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (f"def unlock{LOCK}def lock{UNLOCK}", [2, 3, 4, 6, 7, 8]),
        (f"def lock{UNLOCK}def unlock{LOCK}", [2, 3, 4, 6, 7, 8]),
        (f"def unlock{UNLOCK}def lock{LOCK}", []),
        (f"def close{LOCK}def unlock{UNLOCK}", []),
    ],
)
def test_functions_that_swap_their_bodies_are_new(make_repo, after, expected):
    base = {"door.py": f"def lock{LOCK}def unlock{UNLOCK}"}
    found = counted(make_repo, base, {"door.py": after}, {"door.py": [2, 3, 4, 6, 7, 8]})
    assert found.get("door.py", []) == expected
