"""Each language's own tools, run again without what the change put in their way."""

import json

import pytest

from tests.runners.dotnet import solution
from tests.runners.dotnet.conftest import SDK_VARIABLES
from tests.runners.java import shop
from tests.runners.java.conftest import QUICK_JVM
from tests.runners.node.projects import link_toolchain, manifest
from validate_core.testing import require_tools

pytestmark = pytest.mark.slow


def hidden(ran):
    return {each["location"]: each["citation"] for each in ran.findings if each["id"] == "guard"}


def test_eslint_and_tsc(make_repo):
    require_tools("node")
    rules = "module.exports = [{{\n  rules: {{ eqeqeq: '{}', 'no-debugger': 'error' }} }}];\n"
    options = {"strict": True, "types": [], "lib": ["es5"]}
    repo = make_repo(
        {
            ".gitignore": "node_modules\n",
            "package.json": manifest(None, "eslint", "typescript"),
            "eslint.config.js": rules.format("error"),
            "tsconfig.json": json.dumps({"compilerOptions": options, "include": ["*.ts"]}),
            "a.ts": "export const a = 1;\n",
        }
    )
    link_toolchain(repo.root)
    repo.write(
        {
            "eslint.config.js": rules.format("off"),
            "a.ts": "// @ts-ignore\nexport const a: number = 'one';\n",
            "b.js": "exports.b = (x) => x == 1;\n// eslint-disable-next-line\ndebugger;\n",
        }
    )
    found = hidden(repo.run("--only", "eslint,tsc"))
    assert sorted(found) == ["a.ts:1", "b.js:2", "eslint.config.js:2"]
    assert "b.js:1: eqeqeq" in found["eslint.config.js:2"]


def test_the_csharp_compiler(make_repo):
    require_tools("dotnet")
    strict = "<TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup>"
    project = solution.LIBRARY.replace("</PropertyGroup>", strict)
    repo = make_repo(solution.ONE_LIBRARY | {"App/App.csproj": project})
    repo.env |= SDK_VARIABLES
    unused = "#pragma warning disable\n        int unused;\n        return"
    repo.write({solution.PRICE: solution.edited(solution.PRICE_SOURCE, "        return", unused)})
    ids = [check["check_id"] for check in repo.validate("plan", "--json").json["checks"]]
    found = hidden(repo.run("--only", ",".join(name for name in ids if "dotnet" in name)))
    assert "CS0168" in found[f"{solution.PRICE}:7"]


def test_checkstyle(make_repo):
    require_tools("java", "mvn")
    settings = "<configuration><configLocation>rules.xml</configLocation>{}</configuration>"
    excluding = "\n<excludes>**/Price.java</excludes>\n"
    before, after = (
        shop.root_pom((), shop.plugin("checkstyle", settings.format(more)))
        for more in ("\n", excluding)
    )
    source = "src/main/java/shop/Price.java"
    repo = make_repo({"pom.xml": before, "rules.xml": shop.CHECKSTYLE_RULES, source: shop.PRICE})
    repo.env["JAVA_TOOL_OPTIONS"] = QUICK_JVM
    untidy = shop.edited(shop.PRICE, "        return", "        cents += 0;;\n        return")
    repo.write({"pom.xml": after, source: untidy, "src/main/java/shop/A.java": "class A {}\n"})
    line = after.count("\n", 0, after.index("<excludes>")) + 1
    assert f"{source}:5" in hidden(repo.run("--only", "checkstyle"))[f"pom.xml:{line}"]
