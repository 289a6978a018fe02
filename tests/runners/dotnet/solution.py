"""The sources of a small .NET solution."""

PRICE, PRICE_TESTS = "App/Price.cs", "App.Tests/PriceTests.cs"
LIBRARY = """\
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
</Project>
"""
NO_FEEDS = "<configuration><packageSources><clear /></packageSources></configuration>"
PRICE_SOURCE = """\
namespace App;

public static class Price
{
    public static int Half(int cents)
    {
        return cents / 2;
    }
}
"""
TESTS_SOURCE = """\
namespace App.Tests;

public static class PriceTests
{
    [Mini.Check]
    public static void Halves()
    {
        if (Price.Half(10) != 5) throw new Exception($"expected 5, got {Price.Half(10)}");
    }
}
"""
SHOP = {"App/App.csproj": LIBRARY, PRICE: PRICE_SOURCE, PRICE_TESTS: TESTS_SOURCE}
ONE_LIBRARY = {"App/App.csproj": LIBRARY, PRICE: PRICE_SOURCE, "nuget.config": NO_FEEDS}


def solution(*names):
    listed = "".join(f'<Project Path="{name}/{name}.csproj" />' for name in names)
    return f"<Solution>{listed}</Solution>"


def edited(source, old, new):
    assert old in source
    return source.replace(old, new)
