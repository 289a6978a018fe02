"""What is planned for .NET projects. The SDK is not started."""

import pytest

from tests.runners.dotnet.solution import LIBRARY, PRICE, PRICE_SOURCE, edited


def project(*items):
    return edited(LIBRARY, "</Project>", f"<ItemGroup>{''.join(items)}</ItemGroup></Project>")


def package(name, version="1.0.0"):
    return f'<PackageReference Include="{name}" Version="{version}" />'


USES_APP = r'<ProjectReference Include="..\App\App.csproj" />'
FILES = {
    "Shop.sln": "".join(
        f'Project("{{0}}") = "{name}", "{name}\\{name}.csproj", "{{1}}"\nEndProject\n'
        for name in ("App", "App.Tests", "Other")
    ),
    "App/App.csproj": LIBRARY,
    PRICE: PRICE_SOURCE,
    "App.Tests/App.Tests.csproj": project(USES_APP, package("Microsoft.NET.Test.Sdk")),
    "Other/Other.csproj": LIBRARY,
}


def planned(repo):
    ran = repo.validate("plan", "--json")
    assert ran.exit == 0, ran
    return {check["check_id"]: check for check in ran.json["checks"] if check["runner"] == "dotnet"}


@pytest.mark.parametrize(
    ("item", "is_affected"),
    [
        (f"<!-- {USES_APP} -->", False),
        (r'<Compile Include="..\App\Price.cs" />', True),
        (r'<ProjectReference Include="$(Root)App\App.csproj" />', True),
        ('<ProjectReference Include="@(Everything)" />', True),
    ],
)
def test_a_change_affects_the_projects_that_use_it(make_repo, item, is_affected):
    repo = make_repo({**FILES, "Other/Other.csproj": project(item)})
    repo.write({PRICE: PRICE_SOURCE + "\n", "Other/obj/project.assets.json": "{}"})

    (check,) = planned(repo).values()

    assert check["class"] == "tests"
    narrowed = {"modules": "App.Tests/App.Tests.csproj\nApp/App.csproj"}
    assert check["options"] == ({} if is_affected else narrowed)


@pytest.mark.parametrize(
    ("files", "added"),
    [
        ({".editorconfig": "[*]\nindent_size = 2\n"}, set()),
        ({".editorconfig": "[*.{cs,vb}]\nindent_size = 2\n"}, {"dotnet-format"}),
        ({".editorconfig": "[*.cs]\nindent_size = 2\n", ".csharpierrc": ""}, set()),
        ({"Directory.Build.props": "<AnalysisMode>All</AnalysisMode>"}, {"dotnet-analyzers"}),
    ],
)
def test_linters_are_planned_only_where_they_are_set_up(make_repo, files, added):
    assert planned(make_repo({**FILES, **files})).keys() == {"dotnet", *added}


def test_packages_are_audited_when_one_changes(make_repo):
    repo = make_repo({**FILES, "Other/Other.csproj": project(package("Lib"))})

    repo.write({"Other/Other.csproj": project(package("Lib"), "<None />")})
    assert "dotnet-audit" not in planned(repo)

    repo.write({"Other/Other.csproj": project(package("Lib", "2.0.0"))})
    assert planned(repo)["dotnet-audit"]["reason"] == "the packages in Other/Other.csproj changed"


def test_a_project_that_lost_its_test_sdk_is_still_held_to_its_tests(make_repo):
    tests = "public class T\n{\n    [Theory, InlineData(1)]\n    public void A(int n) { }\n}"
    files = {"App.Tests/App.Tests.csproj": project(package("xunit")), "App.Tests/T.cs": tests}

    assert planned(make_repo({**FILES, **files}))["dotnet"]["class"] == "tests"
