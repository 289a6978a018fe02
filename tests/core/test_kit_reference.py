"""docs/plugins.md and docs/api/ name all that a plugin can use."""

import dataclasses
import inspect
import re

import pytest

from tests.support import PROJECT
from validate_core import api, testing
from validate_core.host import hooks

PAGES = [PROJECT / "docs/plugins.md", *sorted(PROJECT.glob("docs/api/*.md"))]
PAGE = "\n".join(page.read_text() for page in PAGES)
SECTIONS = dict(re.findall(r"^### `([\w.]+)`\n(.*?)(?=^#{1,3} |\Z)", PAGE, re.S | re.M))


def public_names():
    """What `api` holds, and what its toolkit modules do, by names such as `shell.parse`."""
    named = {name: getattr(api, name) for name in api.__all__}
    for name, thing in list(named.items()):
        if inspect.ismodule(thing):
            named |= {f"{name}.{inner}": getattr(thing, inner) for inner in thing.__all__}
    return named


CLASSES = {
    name: thing
    for name, thing in public_names().items()
    if inspect.isclass(thing)
    and thing.__module__.startswith("validate_core")
    and thing.__name__ == name.rpartition(".")[2]
}
CLASSES |= {name: getattr(testing, name) for name in ("Repo", "Ran", "RunnerConformance")}


def absent(names, text):
    return sorted(name for name in names if not re.search(rf"`{name}[`(]", text))


def members(kind):
    """Its own attributes and methods, and those that its constructor sets."""
    names = {*vars(kind), *inspect.get_annotations(kind)}
    if "__init__" in vars(kind) and not dataclasses.is_dataclass(kind):
        names |= set(re.findall(r"self\.(\w+)(?::.*)? =", inspect.getsource(kind.__init__)))
    return {name for name in names if not name.startswith(("_", "test_a", "test_no", "test_good"))}


def test_every_name_and_hook_is_there_with_the_version():
    hook_names = [name for name in vars(hooks) if name.startswith("validate_")]
    assert absent([*public_names(), *hook_names], PAGE) == []
    assert f"`API_VERSION` is {api.API_VERSION}." in PAGE
    assert SECTIONS.keys() == CLASSES.keys()


@pytest.mark.parametrize("name", CLASSES)
def test_every_member_is_in_the_section_of_its_class(name):
    assert absent(members(CLASSES[name]), SECTIONS[name]) == []
