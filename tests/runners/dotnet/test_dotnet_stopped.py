import pytest

from tests.runners.dotnet.solution import PRICE_TESTS, TESTS_SOURCE, edited

pytestmark = pytest.mark.slow

PROJECT = "App.Tests/App.Tests.csproj"


def leaving_out(project, name):
    item = f'<ItemGroup><Compile Remove="{name}.cs" /></ItemGroup></Project>'
    return {PROJECT: edited(project, "</Project>", item)}


def test_a_file_that_the_project_no_longer_compiles_blocks(dotnet_repo, shop):
    # The adapter goes by its own attribute; the second is the usual one, by which tests are found.
    source = edited(TESTS_SOURCE, "[Mini.Check]", "[Mini.Check] [Fact]")
    tests = {
        f"App.Tests/{name}.cs": edited(source, "PriceTests", name)
        for name in ("KeptTests", "DraftTests")
    }
    fact = {"App.Tests/Fact.cs": "class FactAttribute : Attribute {}\n"}
    before = leaving_out(shop[PROJECT], "DraftTests")
    repo = dotnet_repo({**shop, PRICE_TESTS: source, **tests, **fact, **before})
    repo.write(leaving_out(before[PROJECT], "PriceTests"))

    found = repo.run().finding(rule="test-deselected")

    assert found["blocks"]
    assert "Halves" in found["citation"]
    assert "DraftTests" not in found["citation"]
