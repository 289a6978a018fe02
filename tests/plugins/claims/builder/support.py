"""A small shop with a profile, an intent and a log that are all true."""

import datetime

PROFILE = "framework/domains/python-shop.md"
INTENT = "docs/shop-intent.md"
LOG = "docs/shop-verification.md"

METADATA = f"""\
# Domain Profile: Python shop

## Selection Metadata

**Profile ID:** shop-base
**Match Keywords:** python, checkout, cart
**Do Not Use When:** Do not use for Django sites, or for code with no tests.
**Last Verified:** {datetime.date.today()}
"""

GATES = """
## Verification Commands

**GATE 1 (Scaffold):**
- Type: `automated`
- Command: `test -f src/cart.py`
- Expected output: exit code 0

**GATE 3 (Tests):**
- Type: `automated`
- Command: `python3 -B -m unittest discover -s tests -t .`
"""

PROBES = r"""
## Common Pitfalls

### Pitfall 1: Debugging left in
- **Severity:** critical
- **Occurrence count:** 1
- **Confidence:** confirmed
- **Detection:** `grep -rnE "print\(\|breakpoint" src` — should have **no** matches.

## Automated Checks

| Check | Command | Expected Result |
|---|---|---|
| Whole cents | `grep -rn "float\|round" src` | No matches |
"""

CART = "def total(prices):\n    return sum(prices)\n"
BROKEN_CART = "def total(prices):\n    return sum(prices) + 1\n"

SHOP = {
    PROFILE: METADATA + GATES + PROBES,
    "src/cart.py": CART,
    "tests/__init__.py": "",
    "tests/test_cart.py": """
        import unittest

        from src.cart import total


        class CartTest(unittest.TestCase):
            def test_sum(self):
                self.assertEqual(total([1, 2]), 3)

            def test_empty(self):
                self.assertEqual(total([]), 0)
        """,
    INTENT: """\
# Intent: Shop

**Size:** Standard

## Behavior

- **Given** two prices, **when** they are totalled, **then** the sum is shown
- **Given** an empty cart, **when** it is totalled, **then** zero is shown
""",
}

TRUE_LOG = """\
# Verification Log: Shop

## Progress

| Step | Status |
|---|---|
| Intent | Done |
| Gate 3: Tests | PASS |

## Gates

| Gate | Command | Exit | Status | Tests | Coverage | Notes |
|---|---|---|---|---|---|---|
| 1 | `test -f src/cart.py` | 0 | PASS | — | — | — |
| 3 | `python3 -m unittest` | 0 | PASS | 2/2 | — | slow on Fridays |

## Self-Review

### Intent Behavior Coverage

| Behavior | Status | Evidence |
|---|---|---|
| Given two prices, when they are totalled, then the sum is shown | Verified | Gate 3 PASS |
| An empty cart shows zero | Verified | `tests/test_cart.py::test_empty` |
"""


def gate(number, command, kind="automated", more=""):
    label = "Clean command (POSIX)" if number == 4 else "Command"
    return f"\n**GATE {number} (Step):**\n- Type: {kind}\n- {label}: `{command}`\n{more}"


def profile_of(*gates, rest=""):
    return METADATA + "\n## Verification Commands\n" + "".join(gates) + rest


def gates(repo, *options):
    return repo.validate("builder", "gates", "--json", *options)


def audit(repo, *options):
    return repo.validate("builder", "audit", "--json", *options)


def statuses(ran):
    return {each["gate"]: each["status"] for each in ran.json["gates"]}


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1
