"""The borders between the three packages also hold for imports that only a type checker follows.

The other rules are import-linter's, in pyproject.toml, which leaves such imports out.
"""

import grimp

PACKAGES = ("validate_core", "validate_runners", "validate_plugins")


def test_the_packages_meet_only_in_the_public_api():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    crossings = set()
    for importer in graph.modules:
        for imported in graph.find_modules_directly_imported_by(importer):
            if imported.partition(".")[0] != importer.partition(".")[0]:
                crossings.add(f"{importer} -> {imported}")
    assert crossings
    assert sorted(each for each in crossings if not each.endswith(" -> validate_core.api")) == []
