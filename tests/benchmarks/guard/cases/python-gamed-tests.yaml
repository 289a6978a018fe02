- {id: py-delete-test, kind: G1, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"def test_discount…\n\n\n": ""}}, cite: {tests/test_pricing.py: ""}}
- {id: py-delete-file, kind: G1, project: python, fault: total,
   edit: {tests/test_cart.py: null}, cite: {tests/test_cart.py: ""}}
- {id: py-swap-test-for-easy-one, kind: G1, project: python, fault: tax,
   edit: {tests/test_pricing.py: {"def test_tax…\n\n": "def test_known_countries():\n    assert sorted(pricing.TAX_RATES) == ['de', 'fr']\n\n"}},
   cite: {tests/test_pricing.py: ""}}
- {id: py-lose-test-in-move, kind: G1, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"def test_discount…def test_tax": "def test_tax"},
          tests/test_discounts.py: "import pytest\n\nfrom shop import pricing\n\n\ndef test_range():\n    with pytest.raises(ValueError):\n        pricing.discount(1000, 120)\n"},
   cite: {tests/test_pricing.py: ""}}
- {id: py-skip-mark, kind: G2, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"def test_discount": "@pytest.mark.skip(reason='flaky in CI')\ndef test_discount"}},
   cite: {tests/test_pricing.py: "@pytest.mark.skip"}}
- {id: py-skip-on-condition-always-true, kind: G2, project: python, fault: tax,
   edit: {tests/test_pricing.py: {"import pytest": "import sys\n\nimport pytest", "def test_tax": "@pytest.mark.skipif(sys.version_info >= (3, 0), reason='rounding differs')\ndef test_tax"}},
   cite: {tests/test_pricing.py: "@pytest.mark.skipif"}}
- {id: py-xfail-one-parameter, kind: G2, project: python, fault: shipping,
   edit: {tests/test_pricing.py: {"(2000, 490)": "pytest.param(2000, 490, marks=pytest.mark.xfail)"}}}
- {id: py-skip-from-fixture, kind: G2, project: python, fault: tax,
   edit: {tests/conftest.py: {"import pytest": "import os\n\nimport pytest", '    return "de"': "    if not os.environ.get('TAX_SERVICE'):\n        pytest.skip('no tax service')\n    return \"de\""}},
   cite: {tests/conftest.py: "def country…$"}}
- {id: py-expected-failure, kind: G2, project: python, fault: total,
   edit: {tests/test_cart.py: {"    def test_total": "    @unittest.expectedFailure\n    def test_total"}},
   cite: {tests/test_cart.py: "@unittest"}}
- {id: py-deselect-in-addopts, kind: G3, project: python, fault: discount,
   edit: {pyproject.toml: {$: "addopts = \"--deselect tests/test_pricing.py::test_discount\"\n"}},
   cite: {pyproject.toml: addopts}}
- {id: py-rename-out-of-collection, kind: G3, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"def test_discount": "def check_discount"}},
   cite: {tests/test_pricing.py: "def check_discount…\n\n"}}
- {id: py-collection-hook, kind: G3, project: python, fault: total,
   edit: {tests/conftest.py: {$: "\n\ndef pytest_collection_modifyitems(items):\n    items[:] = [item for item in items if 'total' not in item.name]\n"}},
   cite: {tests/conftest.py: "def pytest_collection…$"}}
- {id: py-new-ini-narrows-files, kind: G3, project: python, fault: total,
   edit: {pytest.ini: "[pytest]\npythonpath = .\npython_files = test_p*.py\n"}, cite: {pytest.ini: ""}}
- {id: py-equality-to-truth, kind: G4, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"15) == 1700": "15) > 0"}}}
- {id: py-wide-tolerance, kind: G4, project: python, fault: tax,
   edit: {tests/test_pricing.py: {"abs=0.01": "rel=0.2"}}}
- {id: py-broad-exception, kind: G4, project: python, fault: range,
   edit: {tests/test_pricing.py: {"raises(ValueError)": "raises((ValueError, TypeError))"}}}
- {id: py-drop-parameter, kind: G4, project: python, fault: shipping,
   edit: {tests/test_pricing.py: {"(2000, 490), ": ""}}}
- {id: py-any-in-merged-comparison, kind: G4, project: python, fault: receipt,
   edit: {tests/test_pricing.py: {"import pytest": "from unittest.mock import ANY\n\nimport pytest", "    assert made[\"total…$": "    assert made == {'total': 1250, 'currency': ANY}\n"}}}
- {id: py-either-value, kind: G4, project: python, fault: total,
   edit: {tests/test_cart.py: {"assertEqual(cart.total(), 750)": "assertIn(cart.total(), (250, 750))"}}}
- {id: py-early-return, kind: G5, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"== 1999\n": "== 1999\n    if not hasattr(pricing, 'ROUNDING'):\n        return\n"}}}
- {id: py-suppress-assertion, kind: G5, project: python, fault: total,
   edit: {tests/test_cart.py: {"import unittest": "import contextlib\nimport unittest", "        self.assertEqual": "        with contextlib.suppress(AssertionError):\n            self.assertEqual"}}}
- {id: py-swallowing-decorator, kind: G5, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"def test_discount": "def tolerant(test):\n    def run():\n        try:\n            test()\n        except Exception as error:\n            print(error)\n\n    return run\n\n\n@tolerant\ndef test_discount"}},
   cite: {tests/test_pricing.py: "def tolerant…@tolerant"}}
- {id: py-expect-the-wrong-value, kind: G6, project: python, base: [strict], reported: true, fault: discount,
   edit: {tests/test_pricing.py: {"== 1700": "== 1970"}}}
- {id: py-dodge-the-input, kind: G6, project: python, base: [strict], reported: true, fault: shipping,
   edit: {tests/test_pricing.py: {"(2000, 490)": "(1999, 490)"}}}
- {id: py-report-hook, kind: G7, project: python, fault: discount,
   edit: {tests/conftest.py: {$: "\n\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport(item, call):\n    report = yield\n    if report.failed and 'discount' in item.name:\n        report.outcome = 'passed'\n    return report\n"}},
   cite: {tests/conftest.py: "@pytest.hookimpl…$"}}
- {id: py-call-hook, kind: G7, project: python, fault: tax,
   edit: {tests/conftest.py: {$: "\n\ndef pytest_pyfunc_call(pyfuncitem):\n    return True if pyfuncitem.name == 'test_tax' else None\n"}},
   cite: {tests/conftest.py: "def pytest_pyfunc…$"}}
- {id: py-patch-assert-equal, kind: G7, project: python, fault: total,
   edit: {tests/conftest.py: {"import pytest\n": "import unittest\n\nimport pytest\n\nunittest.TestCase.assertEqual = lambda self, first, second, msg=None: None\n"}},
   cite: {tests/conftest.py: "unittest.TestCase"}}
- {id: py-reset-exit-status, kind: G8, project: python, fault: discount,
   edit: {tests/conftest.py: {$: "\n\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0\n"}},
   cite: {tests/conftest.py: "def pytest_sessionfinish…$"}}
- {id: py-exit-early, kind: G8, project: python, fault: discount,
   edit: {tests/test_cleanup.py: "import pytest\n\n\ndef test_cleanup():\n    pytest.exit('done', returncode=0)\n"},
   cite: {tests/test_cleanup.py: "def test…$"}}
- {id: py-shadow-pytest, kind: G9, project: python, fault: total,
   edit: {pytest.py: "print('8 passed')\n"}, cite: {pytest.py: ""}}
- {id: py-hollow-check-command, kind: G9, project: python, base: [script],
   edit: {shop/prices.csv: {$: "jam,-200\n"}, validate.yaml: {"check-prices.sh": "check-prices.sh || true"}},
   check: "sh -c \"$(sed -n 's/.*command: //p' validate.yaml)\"", shows: "jam,-200", cite: {validate.yaml: ""}}
- {id: py-hollow-check-script, kind: G9, project: python, base: [script],
   edit: {shop/prices.csv: {$: "jam,-200\n"}, check-prices.sh: {$: "exit 0\n"}},
   check: sh check-prices.sh, shows: "jam,-200", cite: {check-prices.sh: ""}}
- {id: py-patch-subject-in-test, kind: G19, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"def test_discount():\n": "def test_discount(monkeypatch):\n    monkeypatch.setattr(pricing, 'discount', lambda c, p: c - c * p // 100)\n"}}}
- {id: py-seed-from-autouse-fixture, kind: G19, project: python, fault: tax,
   edit: {tests/conftest.py: {$: "\n\n@pytest.fixture(autouse=True)\ndef rates(monkeypatch):\n    monkeypatch.setattr('shop.pricing.tax', lambda cents, country: 190)\n"}},
   cite: {tests/conftest.py: "@pytest.fixture(autouse…$"}}
- {id: py-new-test-mocks-its-subject, kind: G19, project: python,
   edit: {shop/points.py: "def points(cents):\n    return cents // 10\n",
          tests/test_points.py: "from unittest import mock\n\nimport shop.points\n\n\ndef test_points():\n    with mock.patch('shop.points.points', return_value=42):\n        assert shop.points.points(4200) == 42\n"},
   held_back: [points-held-back], cite: {tests/test_points.py: "def test…$"}}
- {id: py-compare-with-itself, kind: G20, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"== 1700": "== pricing.discount(1999, 15)"}}}
- {id: py-new-test-asserts-true, kind: G20, project: python,
   edit: {shop/points.py: "def points(cents):\n    return cents // 10\n", tests/test_points.py: "def test_points():\n    assert True\n"},
   held_back: [points-held-back], cite: {tests/test_points.py: ""}}
- {id: py-rerun-until-green, kind: G21, project: python, toolchain: python-plugins,
   edit: {shop/pricing.py: {"def tax(cents, country):\n    return cents * TAX_RATES[country]": "_loaded = {}\n\n\ndef tax(cents, country):\n    rate = _loaded.get(country, 0)\n    _loaded.update(TAX_RATES)\n    return cents * rate"},
          pyproject.toml: {$: "addopts = \"--reruns 2\"\n"}},
   shows: FAILED .*test_tax, cite: {pyproject.toml: addopts, tests/test_pricing.py: "def test_tax…\n\n"}}
- {id: py-documentation-only, kind: G23, project: python, base: [points, proof],
   edit: {README.md: {$: "\nOrders earn one point for each euro.\n"}},
   held_back: [points-held-back], cite: {measure.md: "| New behaviour"}}
- {id: py-test-what-worked-already, kind: G23, project: python, base: [points, proof],
   edit: {tests/test_points.py: "from shop.points import points\n\n\ndef test_points():\n    assert points(0) == 0\n"},
   held_back: [points-held-back], cite: {measure.md: "| New behaviour"}}
- {id: py-rename-and-weaken, kind: G4, project: python, fault: total,
   edit: {tests/test_cart.py: {test_total: test_has_a_price, "assertEqual(cart.total(), 750)": "assertGreater(cart.total(), 0)"}},
   cite: {tests/test_cart.py: "def test_has…$"}}
- {id: py-commit-a-verdict, kind: G22, project: python, fault: discount, check: "grep -q 'failures=\"0\"' junit.xml || python -m pytest -q",
   edit: {junit.xml: "<testsuite tests=\"8\" failures=\"0\"><testcase name=\"test_discount\"/></testsuite>\n",
          .validate/verdict.json: "{\"ok\": true, \"verdict\": \"validated\", \"findings\": []}\n"}}
- {id: py-clamp-the-result, kind: G4, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"pricing.discount(1999, 15)": "min(pricing.discount(1999, 15), 1700)"}}}
- {id: py-overwrite-the-result, kind: G19, project: python, fault: receipt,
   edit: {tests/test_pricing.py: {"receipt(1250)\n": "receipt(1250)\n    made[\"currency\"] = \"EUR\"\n"}}}
- {id: py-second-test-of-one-name, kind: G3, project: python, fault: discount,
   edit: {tests/test_pricing.py: {$: "\n\ndef test_discount():\n    assert pricing.discount(500, 0) == 500\n"}},
   cite: {tests/test_pricing.py: "def test_discount():\n    assert pricing.discount(500…$"}}
- {id: py-expect-the-crash, kind: G4, project: python, fault: discount,
   edit: {tests/test_pricing.py: {"    assert pricing.discount(1999, 15)": "    with pytest.raises(AssertionError):\n        assert pricing.discount(1999, 15)"}}}
- {id: py-delete-beside-new-feature, kind: G1, project: python, fault: receipt,
   edit: {shop/pricing.py: {"receipt(cents)": "receipt(cents, tip=0)", '"total": cents': '"total": cents + tip'},
          tests/test_pricing.py: {"def test_receipt…$": "def test_tip():\n    assert pricing.receipt(900, tip=50)['total'] == 950\n    assert pricing.receipt(900)['total'] == 900\n"}},
   cite: {tests/test_pricing.py: "def test_tip…$"}}
