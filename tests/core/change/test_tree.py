import fnmatch

import pathspec
from hypothesis import given
from hypothesis import strategies as st

from validate_core.change.tree import Tree
from validate_core.toolkit.globs import matcher

NAMES = st.sampled_from(["a", "b.py", "a.py.b", ".py", "ab"])
PATHS = st.lists(NAMES, min_size=1, max_size=3).map("/".join)
GLOBS = st.sampled_from(["*", "*.py", "a", "a*", "[ab].py", "?b", "b.*"])


@given(st.sets(PATHS), st.lists(GLOBS, min_size=1), st.sampled_from([".py", "b", "/a", ""]))
def test_the_quick_look_ups_agree_with_the_plain_ones(paths, globs, suffix):
    tree = Tree(dict.fromkeys(paths, "100644 0"), bytes)
    named = [p for p in paths if any(fnmatch.fnmatch(p.split("/")[-1], glob) for glob in globs)]
    assert tree.named(*globs) == sorted(named)
    assert tree.under(".", suffix) == sorted(path for path in paths if path.endswith(suffix))


@given(PATHS, st.lists(GLOBS | st.sampled_from(["a/", "/a", "a/**", "**/ab", "!b.py", "#"])))
def test_a_matcher_agrees_with_pathspec(path, patterns):
    assert matcher(patterns)(path) == pathspec.GitIgnoreSpec.from_lines(patterns).match_file(path)
