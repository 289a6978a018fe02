import pytest

from tests.runners.dotnet.solution import SHOP
from validate_core.testing import require_tools

FROM_RECIPE = (
    *("Directory.Build.props", "nuget.config", "App.Tests/App.Tests.csproj"),
    *("Mini.TestAdapter/Adapter.cs", "Mini.TestAdapter/Mini.TestAdapter.csproj"),
)
# Where libicu is absent, the SDK starts only with the first. The others shorten its start-up.
SDK_VARIABLES = {
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_TieredPGO": "0",
    "DOTNET_EnableWriteXorExecute": "0",
}


@pytest.fixture
def dotnet_repo(make_repo):
    def make(files):
        require_tools("dotnet")
        repo = make_repo(files)
        repo.env |= SDK_VARIABLES
        return repo

    return make


@pytest.fixture
def shop(shared):
    """`App` and its tests, with a test adapter that needs no NuGet."""
    return {name: (shared / "dotnet-recipe" / name).read_text() for name in FROM_RECIPE} | SHOP
