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
