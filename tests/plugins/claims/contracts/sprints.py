"""Small contracts, and the product that they are about."""

PATH = "docs/contracts/cart.md"
LOG_HEADER = "| Iteration | Generator Output | Evaluator Score | Issues |\n|---|---|---|---|\n"

HOLDS = ("It has a spec", "run `test -f docs/specs/cart.md`")
FAILS = ("It has a manual", "run `test -f MANUAL.txt`")

CART = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "cart.py": "def total(prices, off=0):\n    return sum(prices)\n",
    "tests/test_cart.py": """
        from cart import total


        def test_sum():
            assert total([1, 2]) == 3


        def test_discount():
            assert total([10], off=2) == 8
    """,
}
FIXED = {"cart.py": "def total(prices, off=0):\n    return sum(prices) - off\n"}


def contract(*criteria, threshold="80/100", iterations=3, log=""):
    """Every criterion claims to pass. The first stands on line 14."""
    rows = "".join(f"| {n} | {text} | {how} | [x] |\n" for n, (text, how) in enumerate(criteria, 1))
    return f"""\
# Sprint contract: cart

## Meta

- **Spec**: `docs/specs/cart.md`
- **Status**: done
- **Max Iterations**: {iterations}
- **Pass Threshold**: {threshold}

## Acceptance Criteria

| # | Criterion | Verification Method | Status |
|---|---|---|---|
{rows}
## Sprint Log

{LOG_HEADER}{log}"""


def sprint(*criteria, **terms):
    return {"docs/specs/cart.md": "A cart.\n", PATH: contract(*criteria, **terms)}


def grade(repo, *arguments, **where):
    return repo.validate("contract", "--json", *arguments, **where)


def statuses(ran):
    return [criterion["status"] for criterion in ran.json["criteria"]]
