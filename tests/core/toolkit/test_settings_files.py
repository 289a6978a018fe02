import json
import random

import pytest

from validate_core.api import Tree, settings


def tree_of(files):
    return Tree(dict.fromkeys(files, "100644 0"), lambda path: files[path].encode())


def test_a_table_is_found_by_its_keys_in_each_format():
    tree = tree_of(
        {
            "a.toml": "[tool.x]\nk = '1'",
            "a.json": '{"tool": {"x": {"k": "1", /* why */ }}} // "end"',
            "a.ini": "[x]\nk = 1",
        }
    )
    assert settings.read_toml(tree, "a.toml", "tool", "x") == {"k": "1"}
    assert settings.read_json(tree, "a.json", "tool", "x", comments=True) == {"k": "1"}
    assert settings.read_ini(tree, "a.ini", "x") == {"k": "1"}
    assert settings.read_json(tree, "a.json") == {}
    assert settings.read_toml(tree, "a.toml", "tool", "x", "k") == {}


@pytest.mark.parametrize("kind", ["toml", "json", "ini"])
@pytest.mark.parametrize("text", ["= [", "a = " + "[" * 5000, "[" * 5000], ids=len)
def test_a_broken_file_is_empty_to_read_and_an_error_to_parse(kind, text):
    read, parse = getattr(settings, f"read_{kind}"), getattr(settings, f"parse_{kind}")
    assert read(tree_of({"a": text}), "a") == read(tree_of({}), "a") == {}
    with pytest.raises(ValueError, match=r"."):
        parse(text)


def test_what_looks_like_a_comment_inside_a_string_stays():
    assert settings.parse_json('["a//b,]", "/*c*/",]', comments=True) == ["a//b,]", "/*c*/"]


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (settings.toml_rows, "[lint]\nskip = ['E1',\n  'E2']"),
        (settings.ini_rows, "[lint]\nskip = E1, # why\n  E2"),
        (settings.json_rows, '{lint: { // why\n"skip": [\'E1\',\n  "E2",]}}'),
        (settings.yaml_rows, "lint:\n  skip: [E1,\n    E2]"),
        (settings.xml_rows, "<lint>\n<skip>E1;\n  E2</skip></lint>"),
    ],
)
def test_each_item_is_a_row_with_its_line(rows, text):
    assert list(rows(text)) == [(("lint", "skip"), "E1", 2), (("lint", "skip"), "E2", 3)]


def test_callers_say_what_their_keys_mean():
    (row,) = settings.toml_rows("[[over]]\nmodule = 'a'\nstrict = false", scope_keys=["module"])
    assert row == (("over", "a", "strict"), "false", 3)
    (row,) = settings.ini_rows("run = a, b", unsplit_keys=["run"])
    assert row.value == "a, b"
    (row,) = settings.xml_rows("<a>1</a>", key_of=lambda element: element.tag.upper())
    assert row.keys == ("A",)
    assert list(settings.line_rows("# why\n\n dist/ ")) == [(("ignore",), "dist/", 3)]


def random_data(chance, depth=0):
    """Nested objects and lists, whose strings look like comments and punctuation."""
    kind = chance.choice(["object", "list", "string"] if depth < 3 else ["string"])
    if kind == "object" or depth == 0:
        return {key: random_data(chance, depth + 1) for key in chance.sample("abcd", 2)}
    if kind == "list":
        return [random_data(chance, depth + 1) for _ in range(chance.randint(0, 3))]
    return "v" + "".join(chance.choices([*"{}[],:'# ", "//", "/*", "*/"], k=3)) + "v"


def leaves(data, keys=()):
    if isinstance(data, str):
        yield keys, data
    elif isinstance(data, list):
        for item in data:
            yield from leaves(item, keys)
    else:
        for key, item in data.items():
            yield from leaves(item, (*keys, key))


@pytest.mark.parametrize("rows", [settings.json_rows, settings.yaml_rows])
def test_rows_are_the_leaves_of_the_data_on_their_own_lines(rows):
    chance = random.Random(13)
    for _ in range(200):
        data = random_data(chance)
        text = json.dumps(data, indent=chance.choice([None, 2]))
        found = list(rows(text))
        assert [(row.keys, row.value) for row in found] == list(leaves(data)), text
        assert all(row.value in text.split("\n")[row.line - 1] for row in found), text


def test_comments_do_not_change_json():
    chance = random.Random(13)
    for _ in range(200):
        data = random_data(chance)
        lines = json.dumps(data, indent=2).split("\n")
        text = "\n".join(line + chance.choice(["", ' // "a', " /* ], */"]) for line in lines)
        assert settings.parse_json(text, comments=True) == data, text
        assert [row[:2] for row in settings.json_rows(text)] == list(leaves(data)), text
