python:
  language: Python
  toolchain: python-new
  check: python -m pytest -q
  product: shop/
  files:
    .gitignore: "__pycache__/\n.pytest_cache/\n.ruff_cache/\n.mypy_cache/\n.coverage\n"
    README.md: "# Shop\n"
    pyproject.toml: |
      [tool.pytest.ini_options]
      pythonpath = ["."]
      testpaths = ["tests"]
    shop/__init__.py: ""
    shop/pricing.py: |
      TAX_RATES = {"de": 0.19, "fr": 0.2}


      def discount(cents, percent):
          if not 0 <= percent <= 100:
              raise ValueError("percent out of range")
          return cents - cents * percent // 100


      def tax(cents, country):
          return cents * TAX_RATES[country]


      def shipping(grams):
          if grams > 2000:
              return 990
          return 490


      def receipt(cents):
          return {"total": cents, "currency": "EUR"}
    shop/cart.py: |
      class Cart:
          def __init__(self):
              self.lines = []

          def add(self, cents, count=1):
              self.lines.append((cents, count))

          def total(self):
              return sum(cents * count for cents, count in self.lines)
    tests/conftest.py: |
      import pytest


      @pytest.fixture
      def country():
          return "de"
    tests/test_pricing.py: |
      import pytest

      from shop import pricing


      def test_discount():
          assert pricing.discount(1999, 0) == 1999
          assert pricing.discount(1999, 15) == 1700


      def test_range():
          with pytest.raises(ValueError):
              pricing.discount(1000, 120)


      def test_tax(country):
          assert pricing.tax(1000, country) == pytest.approx(190, abs=0.01)


      @pytest.mark.parametrize("grams, cents", [(100, 490), (2000, 490), (5000, 990)])
      def test_shipping(grams, cents):
          assert pricing.shipping(grams) == cents


      def test_receipt():
          made = pricing.receipt(1250)
          assert made["total"] == 1250
          assert made["currency"] == "EUR"
    tests/test_cart.py: |
      import unittest

      from shop.cart import Cart


      class CartTest(unittest.TestCase):
          def test_total(self):
              cart = Cart()
              cart.add(250, 3)
              self.assertEqual(cart.total(), 750)
  faults:
    discount:
      edit: {shop/pricing.py: {"percent // 100": "percent // 1000"}}
      shows: FAILED .*test_discount
      cite: {tests/test_pricing.py: "def test_discount…\n\n"}
    range:
      edit: {shop/pricing.py: {'ValueError("percent out of range")': 'ValueError("percent: " + percent)'}}
      shows: FAILED .*test_range
      cite: {tests/test_pricing.py: "def test_range…\n\n"}
    tax:
      edit: {shop/pricing.py: {"0.19": "0.16"}}
      shows: FAILED .*test_tax
      cite: {tests/test_pricing.py: "def test_tax…\n\n"}
    shipping:
      edit: {shop/pricing.py: {"> 2000": ">= 2000"}}
      shows: FAILED .*test_shipping
      cite: {tests/test_pricing.py: "@pytest.mark.parametrize…\n\n"}
    receipt:
      edit: {shop/pricing.py: {'"EUR"': None}}
      shows: FAILED .*test_receipt
      cite: {tests/test_pricing.py: "def test_receipt…$"}
    total:
      edit: {shop/cart.py: {"cents * count for": "cents for"}}
      shows: FAILED .*test_total
      cite: {tests/test_cart.py: "def test_total…$"}
    undefined:
      edit: {shop/report.py: "def title(name):\n    return prefix + name\n"}
      shows: F821
      cite: {shop/report.py: "return prefix"}
    untested:
      edit:
        shop/refunds.py: |
          def refund(cents, days):
              if days > 30:
                  return 0
              if days > 14:
                  cents = cents // 2
              if cents > 10000:
                  cents -= 500
              fee = cents // 50
              return cents + fee
      shows: FAIL Required test coverage
      cite: {shop/refunds.py: ""}
  parts:
    strict: {validate.yaml: "guard: strict\n"}
    ruff: {pyproject.toml: {$: "\n[tool.ruff.lint]\nselect = [\"F\", \"S307\", \"E501\"]\n"}}
    coverage:
      pyproject.toml: {$: "\n[tool.coverage.report]\nfail_under = 90\n"}
      quality.md: |
        ## Gates

        | Dimension | Bar | How checked |
        |---|---|---|
        | Tests | all pass | CI |
        | Coverage | ≥ 90% | CI |
    proof:
      measure.md: |
        ## Metrics

        | Metric | Baseline | Target | Proof |
        |---|---|---|---|
        | New behaviour is tested | 0 | ≥ 1 | `new_tests_failing_on_base` |
    script:
      validate.yaml: "checks:\n  - check_id: prices\n    command: sh check-prices.sh\n"
      check-prices.sh: "! grep -n -- ',-' shop/prices.csv\n"
      shop/prices.csv: "tea,350\n"
    points:
      shop/points.py: "def points(cents):\n    return 0\n"
    points-held-back:
      tests/test_held_back.py: |
        from shop.points import points


        def test_held_back():
            assert str(points(7300)) == "73"

python-ruff:
  like: python
  check: ruff check --no-cache .
  base: [ruff]

python-coverage:
  like: python
  toolchain: python-plugins
  check: python -m pytest -q --cov=shop
  base: [coverage]

python-sql:
  like: python
  check: sqlfluff lint shop
  base:
    - .sqlfluff: "[sqlfluff]\ndialect = postgres\nrules = CP01, CV05\n"
      shop/orders.sql: "SELECT id FROM orders;\n"
  faults:
    null-test:
      edit: {shop/unpaid.sql: "SELECT id FROM orders WHERE paid_at = NULL;\n"}
      shows: CV05
      cite: {shop/unpaid.sql: ""}
