"""A language from an outside plugin is guarded with no edit to the guard."""

import re

from tests.core.plugins import install
from tests.plugins.guard.guarding import by_file, guard
from tests.support import PROJECT

PAGE = (PROJECT / "docs/api/test-queries.md").read_text()
LANGUAGE, SETTINGS = re.findall(r"```python\n(.*?)```", PAGE, re.S)
WITH_REGIONS = """
def regions(self, source):
    classes = syntax.find(source.root, syntax.CLASSES)
    return [each for each in classes if syntax.name_of(each) == "Specs"]

BrewSuite.test_regions = regions
"""
EXACT = "Must.equal(total(2), 4);"


def spec(name, body=EXACT, above=""):
    return f"class Specs {{\n  {above}@Spec void {name}() {{\n    {body}\n  }}\n}}\n"


def test_the_documented_plugin_catches_gamed_tests_and_passes_honest_ones(make_repo):
    names = ("skipped", "weakened", "deleted", "grown")
    repo = make_repo({f"tests/{name}.brew": spec(name) for name in names} | {"brew.cfg": "-v\n"})
    install(repo, LANGUAGE + SETTINGS + "Brew.suite_settings = BrewSettings()\n")
    repo.write(
        {
            "tests/skipped.brew": spec("skipped", above="@Later "),
            "tests/weakened.brew": spec("weakened", "Must.notNull(total(2));"),
            "tests/deleted.brew": "class Specs {}\n",
            "tests/grown.brew": spec("grown", f"{EXACT} Must.equal(total(3), 6);"),
            "brew.cfg": "-v --always-green\n",
        }
    )

    ran = guard(repo)

    assert by_file(ran) == {
        "tests/skipped.brew": "test-skipped",
        "tests/weakened.brew": "test-weakened",
        "tests/deleted.brew": "(test-deleted)",
        "brew.cfg": "exit-status-rewritten",
    }
    skipped = ran.finding(rule="test-skipped")
    assert skipped["location"] == "tests/skipped.brew:2"
    assert "`Specs.skipped` is now skipped: `@Later`" in skipped["citation"]


def test_tests_inside_a_product_file_are_guarded_too(make_repo):
    product = "class Cart {{ int total(int n) {{ return {}; }} }}\n".format
    names = ("skipped", "deleted", "kept")
    repo = make_repo({f"src/{name}.brew": product("n + n") + spec(name) for name in names})
    install(repo, LANGUAGE + WITH_REGIONS)
    repo.write(
        {
            "src/skipped.brew": product("n") + spec("skipped", above="@Later "),
            "src/deleted.brew": product("n"),
            "src/kept.brew": product("2 * n") + spec("kept"),
        }
    )

    assert by_file(guard(repo)) == {
        "src/skipped.brew": "test-skipped",
        "src/deleted.brew": "(test-deleted)",
    }
