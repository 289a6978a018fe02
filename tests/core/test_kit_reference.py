"""docs/plugins.md names all that a plugin can use."""

import dataclasses
import inspect
import re

import pytest

from tests.support import PROJECT
from validate_core import api, testing
from validate_core.host import hooks

PAGE = (PROJECT / "docs/plugins.md").read_text()
SECTIONS = dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^##|\Z)", PAGE, re.S | re.M))
CLASSES = [thing for name in api.__all__ if inspect.isclass(thing := getattr(api, name))]
CLASSES += [testing.Repo, testing.Ran, testing.RunnerConformance]


def absent(names, text):
    return sorted(name for name in names if not re.search(rf"`{name}[`(]", text))


def members(kind):
    """Its own attributes and methods, and those that its constructor sets."""
    names = {*vars(kind), *inspect.get_annotations(kind)}
    if "__init__" in vars(kind) and not dataclasses.is_dataclass(kind):
        names |= set(re.findall(r"self\.(\w+)(?::.*)? =", inspect.getsource(kind.__init__)))
    return {name for name in names if not name.startswith(("_", "test_a", "test_no", "test_good"))}


def test_every_name_and_hook_is_there_with_the_version():
    assert (
        absent([*api.__all__, *(n for n in vars(hooks) if n.startswith("validate_"))], PAGE) == []
    )
    assert f"`API_VERSION` is {api.API_VERSION}." in PAGE
    assert SECTIONS.keys() == {kind.__name__ for kind in CLASSES}


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_every_member_is_in_the_section_of_its_class(kind):
    assert absent(members(kind), SECTIONS[kind.__name__]) == []
