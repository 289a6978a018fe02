import pytest

from tests.runners.dotnet.solution import (
    LIBRARY,
    ONE_LIBRARY,
    PRICE,
    PRICE_SOURCE,
    PRICE_TESTS,
    TESTS_SOURCE,
    edited,
    solution,
)
from tests.runners.lint.checks import lens

pytestmark = pytest.mark.slow

PROJECTS = ("App", "App.Tests", "Mini.TestAdapter")
UNUSED = edited(PRICE_SOURCE, "        return", "        int old = 0;\n        return")


def test_a_good_change_builds_and_tests_only_what_it_affects(dotnet_repo, shop):
    other = {"Other/Other.csproj": LIBRARY, "Other/Broken.cs": "class {"}
    repo = dotnet_repo({**shop, **other, "Shop.slnx": solution(*PROJECTS, "Other")})
    repo.write({PRICE: PRICE_SOURCE + "// Prices are in cents.\n"})

    ran = repo.run()

    assert ran.exit == 0, ran
    (test,) = repo.result("dotnet")["tests"]
    assert (test["id"], test["outcome"]) == ("App.Tests.PriceTests.Halves", "passed")
    assert (test["name"], test["suite"]) == ("Halves", "App.Tests.PriceTests")
    assert test["place"] == {"path": PRICE_TESTS, "line": 6}
    assert repo.run().exit == 0
    assert repo.result("dotnet")["cached"]


def test_each_test_project_must_show_tests(dotnet_repo, shop):
    project = shop["App.Tests/App.Tests.csproj"]
    sources = {
        "Unseen.Tests": edited(TESTS_SOURCE, "[Mini.Check]", "[Fact]")
        + "class FactAttribute : Attribute { }\n",
        "Skipped.Tests": edited(TESTS_SOURCE, "Check]", 'Check(Skip = "later")]'),
        "Off.Tests": TESTS_SOURCE,
    }
    files = {f"{name}/{name}.csproj": project for name in sources}
    files |= {f"{name}/Tests.cs": source for name, source in sources.items()}
    repo = dotnet_repo({**shop, **files, "Shop.slnx": solution(*PROJECTS, *sources)})
    repo.write({"Off.Tests/Off.Tests.csproj": edited(project, ">true</IsTest", ">false</IsTest")})
    repo.write({"Directory.Build.props": shop["Directory.Build.props"] + "\n"})

    ran = repo.run("--only", "dotnet")

    found = {each["location"] for each in ran.findings if each["rule"] == "no-tests-ran"}
    projects = {"Skipped.Tests/Skipped.Tests.csproj", "Off.Tests/Off.Tests.csproj"}
    assert found == {"Unseen.Tests/Tests.cs", *projects}, ran
    result = repo.result("dotnet")
    assert (result["exit"], result["measures"]["tests_passed"]) == (0, 1)


def test_a_declared_command_is_made_to_write_results_and_coverage_is_not_invented(
    dotnet_repo, shop
):
    checks = (
        "checks:\n- {check_id: unit, runner: dotnet, class: tests, command: dotnet test App.Tests}"
    )
    bars = "## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n| Coverage | ≥ 1% | |\n"
    repo = dotnet_repo({**shop, "validate.yaml": checks, "quality.md": bars})

    ran = repo.run("--only", "unit")

    assert repo.result("unit")["measures"]["tests_passed"] == 1
    assert ran.finding(id="coverage")["kind"] == "gate-unmeasured"


def test_a_warning_that_is_an_error_fails_the_second_build_too(dotnet_repo):
    files = {**ONE_LIBRARY, PRICE: UNUSED, "Directory.Build.rsp": "-warnaserror"}
    repo = dotnet_repo(files | lens("Build", "succeeds"))

    for _ in range(2):
        found = repo.run("--only", "dotnet.App").finding(id="dotnet.App")
        assert (found["rule"], found["location"]) == ("CS0219", f"{PRICE}:7")
        assert repo.result("dotnet.App")["measures"]["build_failures"] == 1


def test_only_new_warnings_and_layout_faults_block_and_no_file_is_rewritten(dotnet_repo):
    settings = "[*.cs]\nindent_size = 4\ndotnet_diagnostic.CS0219.severity = warning\n"
    files = {**ONE_LIBRARY, PRICE: UNUSED, ".editorconfig": settings}
    repo = dotnet_repo(files | lens("Formatting", "clean"))
    changed = edited(UNUSED, "        return cents", "        int young = 1;\n      return cents")
    repo.write({PRICE: changed})

    ran = repo.run("--only", "dotnet-analyzers.App,dotnet-format.App")

    assert ran.finding(id="dotnet-analyzers.App")["location"] == f"{PRICE}:8"
    assert f"{PRICE}:7" in [note["location"] for note in ran.notes if note["rule"] == "CS0219"]
    layout = ran.finding(id="dotnet-format.App")
    assert (layout["rule"], layout["location"]) == ("WHITESPACE", f"{PRICE}:9")
    assert repo.result("dotnet-format.App")["measures"]["format_errors"] == 1
    assert repo.read(PRICE) == changed


def test_msbuild_is_asked_whether_a_project_uses_the_testing_platform(dotnet_repo, shop):
    bridge = "TestingPlatformDotnetTestSupport"
    group = f"<PropertyGroup><On>true</On><{bridge}>$(On)</{bridge}></PropertyGroup></Project>"
    path = "App.Tests/App.Tests.csproj"
    repo = dotnet_repo({**shop, path: edited(shop[path], "</Project>", group)})
    repo.write({PRICE: PRICE_SOURCE + "// Prices are in cents.\n"})
    repo.run()
    assert " -- --report-trx " in repo.read(repo.result("dotnet")["raw_log_path"])
