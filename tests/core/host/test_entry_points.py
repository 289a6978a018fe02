from importlib import metadata

from validate_core.host.entry_points import entry_points


def test_the_entry_points_are_those_that_the_standard_library_finds(tmp_path, monkeypatch):
    text = "[other]\nx = y\n\n[validate]\n# off = a\nmy plugin=a.b:C.d [extra]\r\n[last]\nz = z\n"
    for place in ("first/My_Plugin-2.dist-info", "second/my_plugin-1.dist-info"):
        (tmp_path / place).mkdir(parents=True)
        (tmp_path / place / "METADATA").write_text("Name: my-plugin\n")
        (tmp_path / place / "entry_points.txt").write_text(text)
        monkeypatch.syspath_prepend((tmp_path / place).parent)
    expected = [(e.name, e.module, e.attr or "") for e in metadata.entry_points(group="validate")]
    assert ("my plugin", "a.b", "C.d") in expected
    assert [entry[:3] for entry in entry_points()] == sorted(expected)
