"""Changed lines, as JaCoCo measures them."""

import pytest

from tests.runners.java import shop

pytestmark = pytest.mark.slow
BAR = (
    "## Gates\n| Dimension | Bar | How checked |\n|-|-|-|\n| Coverage | 80% of changed lines | |\n"
)
HOME = "src/main/java/shop"
METHOD = """\
    static int tax(int cents) {
        return Math.max(
            cents * 19,
            100);
    }
"""


def test_an_untested_method_may_move_but_not_be_edited(jvm_repo):
    files = {
        "pom.xml": shop.root_pom(modules=()),
        "quality.md": BAR,
        f"{HOME}/Price.java": shop.PRICE.removesuffix("}\n") + METHOD + "}\n",
        "src/test/java/shop/PriceTest.java": shop.PRICE_TEST,
    }
    repo = jvm_repo("mvn", files)
    moved = f"package shop;\n\npublic class Tax {{\n{METHOD}}}\n"
    rate = "package shop;\n\ninterface Rate {\n    int of(int cents);\n}\n"
    repo.write(
        {f"{HOME}/Price.java": shop.PRICE, f"{HOME}/Tax.java": moved, f"{HOME}/Rate.java": rate}
    )
    ran = repo.run("--only", "maven")
    assert repo.result("maven")["measures"]["diff_lines_total"] == 0, ran

    repo.write({f"{HOME}/Tax.java": moved.replace("100", "50")})
    citation = repo.run("--only", "maven").finding(id="coverage")["citation"]
    assert "Tax.java:3: not covered: lines 3, 5" in citation
