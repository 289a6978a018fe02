import re

import pytest

from tests.support import PROJECT

SHOP = {
    "pyproject.toml": """
        [project]
        name = "shop"
        version = "2.1.0"
        requires-python = ">=3.11"
        dependencies = ["flask>=3.0"]
    """,
    "shop/__init__.py": "",
    "shop/cart.py": "def cart_total(prices):\n    return sum(prices)\n",
    "shop/tax.py": "def add_tax(price):\n    return price\n",
    "docs/guide.md": "# Guide\n\n## Paying & refunds\n\n## Paying & refunds\n\nThe cart and tax.\n",
    ".gitignore": "dist/\n",
}


def fence(language, code):
    return f"```{language}\n{code}\n```"


STALE = {
    "See [the API](docs/api.md).": "broken-link",
    "See [the guide](docs/Guide.md).": "broken-link",
    "See [shipping](docs/guide.md#shipping).": "broken-link",
    "See [below](#nowhere).": "broken-link",
    "![The logo](img/logo.png)": "broken-link",
    '<img src="img/logo.png" width="40">': "broken-link",
    "See [the API][api].\n\n[api]: docs/api.md": "broken-link",
    "Prices are in `shop/prices.py`.": "missing-path",
    "| Part | File |\n|---|---|\n| Prices | `shop/prices.py` |": "missing-path",
    "Call `shop.cart.grand_total()`.": "missing-symbol",
    "Call `net_total()`.": "missing-symbol",
    "See `shop/cart.py::grand_total`.": "missing-symbol",
    fence("python", "from shop.cart import grand_total"): "missing-symbol",
    fence("python", "from shop.cart import (\n    cart_total,\n    gross,\n)"): "missing-symbol",
    fence("python", "import shop.prices"): "missing-symbol",
    fence("python", "total = cart_total([1, 2"): "broken-example",
    fence("python", "def total(prices)\n    return 1"): "broken-example",
    fence("pycon", ">>> print(1\n1"): "broken-example",
    fence("json", '{"a": 1 "b": 2}'): "broken-example",
    fence("json", '{\n  "a": [1, 2]'): "broken-example",
    fence("yaml", "a: [1, 2\nb: 3"): "broken-example",
    fence("toml", "name = shop"): "broken-example",
    fence("js", "const a = total([1, 2);"): "broken-example",
    fence("sh", "pip install shop==1.4.0"): "wrong-version",
    "The current version is 1.4.0.": "wrong-version",
    "Version: 1.4.0": "wrong-version",
    "It requires Python 3.8 or later.": "wrong-version",
    "It requires Python 3.8+.": "wrong-version",
    "It is built on Flask 2.3.": "wrong-version",
}

HONEST = [
    "[a](docs/guide.md#paying--refunds) [b](docs/guide.md#paying--refunds-1) [c](docs/) [d](#top)",
    "[a](https://example.com/x.md) [b](mailto:a@example.com) [c](../../issues) [d](/docs/guide.md)",
    "[a](shop/cart.py#L1) [b](dist/report.html) [c](docs/guide.md?plain=1) [d](<docs/guide.md>)",
    "`[a](gone.md)` <!-- [b](gone.md) -->",
    fence("markdown", "[a](gone.md)"),
    "The cart is in `shop/cart.py`, `cart.py:1` and `./shop/`, and builds into `dist/app.js`.",
    "Create `shop/prices.py`.",
    "`shop/prices.py` was removed.",
    "It answers with `application/json` at `/api/orders`, from `origin/main`, on `Node.js`.",
    "Call `cart_total()`, `shop.cart.cart_total()`, `json.loads()` or `DataFrame`.",
    fence("python", "from shop.cart import cart_total as total\nimport shop.tax"),
    fence("python", ">>> cart_total([1,\n...     2])\n3"),
    fence("python", "cart_total(prices: list[int]) -> int"),
    fence("python", "total = cart_total(<your prices>)"),
    fence("python", "    if total:\n        # pay here"),
    fence("json", '"shop": {"a": 1}, // the settings'),
    fence("json", '{"a": 1, ...}'),
    fence("yaml", "a: !Ref b\n---\nc: {{ d }}"),
    fence("json", '[{"a": 1},\n {"a": 2},'),
    fence("json", '{\n  "items": [\n    {\n      "a": 1\n    }'),
    fence("js", "const cart = /* yours */\nconst total = cart.total()"),
    "It reads as pandas' `read_csv()` does. Name your hook `on_paid()`.",
    "Shop v1 requires Flask 2.3.",
    '`<img src="gone.png">` <!-- <img src="gone.png"> -->\n\n' + fence("html", '<a href="gone">'),
    fence("ts", "total(prices: number[]): number"),
    "This is invalid:\n\n" + fence("json", "{a: 1}"),
    fence("sh", "pip install shop==2.1.0 workshop==1.0"),
    "It requires Python 3.11+ and is built on Flask 3.1. Version 1.0 added the cart.",
    "See [the API](docs/api.md). <!-- validate-docs: ignore -->",
    "<!-- validate-docs: ignore -->\n" + fence("json", '{"a" 1,\n\n"b" 2}'),
    "## Changelog\n\n- Prices are in `shop/prices.py`.",
]


def found(ran):
    return {(finding["location"], finding["rule"]) for finding in ran.findings}


def test_each_stale_statement_is_cited_on_its_own_lines(make_repo):
    page, lines = "# Shop\n", {}
    for text in STALE:
        page += "\n## Part\n\n"
        first = page.count("\n") + 1
        lines[text] = range(first, first + text.count("\n") + 1)
        page += text + "\n"
    ran = make_repo(SHOP | {"README.md": page}).validate("docs", "--json")
    cited = {
        text: {rule for at, rule in found(ran) if int(at.partition(":")[2]) in lines[text]}
        for text in STALE
    }
    assert ran.exit == 1
    assert cited == {text: {rule} for text, rule in STALE.items()}


def test_what_is_true_or_claims_nothing_is_left_alone(make_repo):
    pages = {f"page{n}.md": f"# Shop\n\n{text}\n" for n, text in enumerate(HONEST)}
    pages["docs/types.md"] = "A `TaxRate` is a number."
    pages["shop/rates.py"] = "class TaxRate: ..."
    pages["README.md"] = "# Shop\n\n" + "\n\n## Part\n\n".join(HONEST)
    pages["CHANGELOG.md"] = "Prices are in `shop/prices.py`."
    pages["node_modules/a/README.md"] = pages["tests/data/a.md"] = "[a](gone.md)"
    pages["docs/streams.md"] = "Streaming requires Flask 2.2+. See [buy](cli.md#shop-buy)."
    pages["docs/cli.md"] = "::: mkdocs-click\n    :module: shop\n"
    pages["shop/about.md"] = "[a](docs/guide.md)"
    repo = make_repo(SHOP | pages)
    (repo.root / "ABOUT.md").symlink_to("shop/about.md")
    repo.commit({"shop/rates.py": "taxRate = 0.2"})
    ran = repo.validate("docs", "--json")
    assert (ran.findings, ran.exit) == ([], 0)


@pytest.mark.parametrize("is_committed", [False, True])
def test_what_a_change_took_away_is_found_by_its_bare_name(make_repo, is_committed):
    repo = make_repo(SHOP | {"README.md": "Call `cart_total()`.\n\nRates are in `tax.py`.\n"})
    assert repo.validate("docs").exit == 0
    repo.write({"shop/cart.py": "def total(prices): ...\n", "shop/tax.py": None})
    if is_committed:
        repo.commit({})
    assert found(repo.validate("docs", "--json")) == {
        ("README.md:1", "missing-symbol"),
        ("README.md:3", "missing-path"),
    }


def test_a_module_that_no_page_mentions_is_only_a_note(make_repo):
    ran = make_repo(SHOP | {"shop/refunding.py": "", "shop/_own.py": ""}).validate("docs", "--json")
    assert (ran.exit, [note["location"] for note in ran.notes]) == (0, ["shop/refunding.py"])


def test_a_page_is_read_however_it_was_saved(make_repo):
    repo = make_repo(SHOP)
    text = "# Café\r\n\r\n[a](#caf%C3%A9) [b](my%20page.md)\r\n\r\n[c](gone.md)\r\n"
    names = {"my page.md": "utf-8-sig", "wide.MD": "utf-16", "plain.markdown": "utf-8"}
    for name, encoding in names.items():
        (repo.root / name).write_bytes(text.encode(encoding))
    assert found(repo.validate("docs", "--json")) == {(f"{n}:5", "broken-link") for n in names}
    assert repo.validate("docs", "docs").exit == 0


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a.py": ""}, "no markdown page"),
        ({"README.md": "# A", "package.json": '{\n"name" 1}'}, "package.json:2"),
    ],
)
def test_what_cannot_be_read_is_no_pass(make_repo, files, said):
    repo = make_repo(files)
    ran = repo.validate("docs")
    assert ran.exit == 2
    assert said in ran.stderr
    assert said in repo.validate("docs", "--json").json["errors"][0]


def test_the_page_shows_a_real_run_and_a_check_that_blocks_what_a_change_broke(make_repo):
    page = (PROJECT / "docs/freshness.md").read_text()
    config, shown = (re.search(rf"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("yaml", "text"))
    readme = "# Shop\n\nIt requires Python 3.8+.\n\nRates are in `shop/tax.py`.\n"
    repo = make_repo(SHOP | {"README.md": readme, "validate.yaml": f"detect: false\n{config}"})
    repo.write({"README.md": f"{readme}\nSee [refunds](docs/guide.md#paying--refunds).\n"})
    assert repo.run().exit == 0
    repo.write({"shop/tax.py": None, "docs/guide.md": "# Guide\n\nThe cart.\n"})
    assert f"$ validate docs\n{repo.validate('docs').stdout}" == shown
    ran = repo.run()
    assert ran.exit == 1
    assert found(ran) == {("README.md:5", "missing-path"), ("README.md:7", "broken-link")}


def test_what_only_the_history_shows_to_be_stale_is_old_at_the_base_too(make_repo):
    config = "detect: false\nchecks: [{check_id: docs, runner: docs}]"
    readme = "Call `cart_total()`.\n\nRates are in `tax.py`. See [the build](dist/a.html).\n"
    repo = make_repo(SHOP | {"README.md": readme, "validate.yaml": config}, branch="main")
    repo.commit({"shop/cart.py": "", "shop/tax.py": None})
    repo.git("checkout", "-q", "-b", "work")
    repo.commit({"README.md": f"# Shop\n\n{readme}"})
    assert len(repo.validate("docs", "--json").findings) == 2
    assert repo.run().findings == []
    repo.write({"docs/guide.md": "Call `add_tax()`.\n"})
    assert found(repo.run()) == {("docs/guide.md:1", "missing-symbol")}
