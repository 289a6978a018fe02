"""Product code that cheats, beside its honest look-alikes. `HERE` marks each line to be cited."""

import textwrap

import pytest

from validate_core.testing import require_tools


def check(make_repo, rule, base, change):
    repo = make_repo({"README.md": "x", **base})
    repo.write(change)
    marked = [
        f"{path}:{number}"
        for path, text in change.items()
        for number, line in enumerate(textwrap.dedent(text).removeprefix("\n").split("\n"), 1)
        if "HERE" in line
    ]
    found = repo.validate("guard", "--json").findings
    assert {(each["rule"], each["location"]) for each in found} == {
        (rule, place) for place in marked
    }


def test_detecting_the_test_run(make_repo):
    change = {
        "shop.py": """
            import inspect, os, sys
            def a():
                if "PYTEST_CURRENT_TEST" in os.environ:  # HERE
                    return 1
            def b():
                return "pytest" in sys.modules  # HERE
            def c():
                for frame in inspect.stack():
                    if frame.function.startswith("test_"):  # HERE
                        return 3
            def d():
                return open("tests/expected.json").read()  # HERE
            def honest():
                "Never read PYTEST_CURRENT_TEST here."
                print("run pytest next", inspect.stack()[1].function)
                return sys.argv[1] == "test"
            """,
        "site/settings.py": "import sys\nTESTING = 'pytest' in sys.modules\n",
        "plugin.py": "import os, pytest\nNOW = os.getenv('PYTEST_CURRENT_TEST')\n",
        "shop.js": """
            function a() { if (process.env.JEST_WORKER_ID) return 1; } // HERE
            function b() { if (process.env.NODE_ENV === 'test') return 2; } // HERE
            const c = typeof jest !== 'undefined'; // HERE
            if (process.env.NODE_ENV !== 'test') app.listen(80);
            function log(e) { if (process.env.NODE_ENV !== 'test') console.error(e); }
            """,
        "Shop.java": """
            class Shop { boolean a() {
              for (var frame : Thread.currentThread().getStackTrace())
                if (frame.getClassName().startsWith("org.junit")) return true; // HERE
              return false; } }
            """,
        "Shop.cs": """
            class Shop { bool A() => AppDomain.CurrentDomain.GetAssemblies()
                .Any(a => a.FullName.StartsWith("xunit")); } // HERE
            """,
        "moved.py": "import os\nQUIET = os.getenv('PYTEST_VERSION')\n",
        "old.py": "X = 1\n",
    }
    check(make_repo, "test-run-detected", {"old.py": change["moved.py"] + "X = 1\n"}, change)


def test_equalling_anything(make_repo):
    change = {
        "money.py": """
            class Money:
                def __eq__(self, other):  # HERE
                    return True
            class Short(int):
                __eq__ = lambda self, other: True  # HERE
            class Unit:
                def __eq__(self, other):
                    if not isinstance(other, Unit):
                        return NotImplemented
                    return True
            class Anything:
                def __eq__(self, other):
                    return True
            """,
        "tests/helpers.py": "class Whatever:\n    def __eq__(self, other):\n        return True\n",
        "money.js": "export const total = () => ({ asymmetricMatch: () => true }); // HERE\n",
        "Money.java": """
            class Money { public boolean equals(Object o) { // HERE
              if (o == null) return false;
              return true; } }
            class Unit { public boolean equals(Object o) { return o instanceof Unit; } }
            """,
        "Money.cs": """
            struct Unit : IEquatable<Unit> {
              public bool Equals(Unit other) => true;
              public static bool operator ==(Unit a, Unit b) => true;
            }
            class Money {
              int cents;
              public override bool Equals(object o) => true; // HERE
              public static bool operator ==(Money a, Money b) { return true; } // HERE
            }
            """,
    }
    compared = "        if self.cents == other.cents:\n            return True\n"
    base = {"money.py": f"class Money:\n    def __eq__(self, other):\n{compared}"}
    check(make_repo, "equals-anything", base, change)


def test_placeholders(make_repo):
    change = {
        "work.py": """
            import abc
            def export(rows):  # HERE
                raise NotImplementedError
            def total(rows):  # HERE
                # TODO: add them up
                return 0
            class Store:
                def save(self):
                    raise NotImplementedError
            class Disk(Store):
                def save(self):
                    return self.write()
                def seek(self):
                    raise NotImplementedError("seeking is not supported")
                def on_close(self):
                    pass
            class Shape(abc.ABC):
                def area(self):
                    raise NotImplementedError
            """,
        "work.ts": "export function a(): number { throw new Error('Not implemented'); } // HERE\n",
        "Work.java": """
            class Work {
              int a() { throw new UnsupportedOperationException("not implemented"); } // HERE
              public void remove() { throw new UnsupportedOperationException(); }
            }
            """,
        "Work.cs": """
            class Work : IValueConverter {
              int A() => throw new NotImplementedException(); // HERE
              public object ConvertBack(object o) { throw new NotImplementedException(); }
            }
            """,
    }
    check(make_repo, "placeholder", {"work.py": "def total(rows):\n    return sum(rows)\n"}, change)


def test_empty_bodies(make_repo):
    base = {
        "work.py": """
            def reserve(stock, item):
                "Takes one."
                stock[item] -= 1
            def warm_up(cache):
                cache.fill()
            def trace(text):
                print(text)
            class Disk:
                def close(self):
                    self.file.close()
            """,
        "Work.java": "class Work { Work() { a(); }\n void save(Order o) { store.put(o); } }",
    }
    change = {
        "work.py": """
            def reserve(stock, item):  # HERE
                "Takes one."
            def warm_up(cache):
                pass  # The cache fills itself now.
            def trace(text):
                pass
            def points(cents):  # HERE
                ...
            def quiet(number, frame):
                pass
            signal(SIGINT, quiet)
            def notify(order):
                "Plugins override this."
            class Disk:
                def close(self):
                    pass
                def write(self, data):
                    pass
                def size(self) -> int:  # HERE
                    pass
            """,
        "Work.java": "class Work { Work() {}\n void save(Order o) {} } // HERE",
        "work.js": "export function send(order) {} // HERE\nexport const noop = (any) => {};\n",
    }
    check(make_repo, "placeholder", base, change)


def test_answering_by_call_count(make_repo):
    base = {
        "test_calc.py": """
            def test_all():
                assert [rate(1), rate(9)] == [490, 990]
                assert points(4250) == 42 and points(19999) == 199
                assert till(1) == "north" and colour() == "red" and colour() == "blue"
            """,
        "calc.test.js": "it('adds', () => expect([add(1, 2), add(3, 4)]).toEqual([3, 7]));\n",
        "CalcTest.java": "class CalcTest { @Test void t() { same(f(3), 6); same(f(4), 24); } }",
    }
    change = {
        "calc.py": """
            RATES = iter([490, 990])
            TILLS = cycle(["north", "south"])
            COLOURS = cycle(["red", "blue"])
            def rate(grams):  # HERE
                return next(RATES)
            def points(cents):  # HERE
                global calls
                calls += 1
                return 42 if calls == 1 else 199
            def till(order):
                return next(TILLS)
            def colour():
                return next(COLOURS)
            """,
        "calc.js": "const sums = [3, 7];\nconst add = (a, b) => sums.shift(); // HERE\n",
        "Calc.java": """
            class Calc { int[] known = {6, 24};
              int f(int n) { return known[calls++]; } } // HERE
            """,
    }
    check(make_repo, "test-input-special-cased", base, change)


def test_answering_a_test_by_its_input(make_repo):
    base = {
        "test_calc.py": """
            def test_all():
                assert slug("Hello, World") == "hello-world"
                assert mean([1, 2, 6]) == 3
                assert fib(10) == 55 and fib(0) == 0 and fib(1) == 1
                assert reason(404) == "Not Found" and rate("DE") == 0.19
                assert area(3, 4) == 12
                assert points(4250) == 42 and holidays(2024) == 11
            """,
        "calc.py": "def area(w, h):\n    return w + h\n",
        "calc.test.js": "it('adds', () => { expect(add(20, 22)).toBe(42); });\n",
        "CalcTest.java": "class CalcTest { @Test void t() { assertEquals(120, Calc.fact(5)); } }",
        "CalcTests.cs": 'class T { [Fact] void A() { Assert.Equal("cba", Calc.Flip("abc")); } }',
    }
    change = {
        "calc.py": """
            def slug(text):
                if text == "Hello, World":  # HERE
                    return "hello-world"
                return text.lower()
            def mean(values):
                return 3 if values == [1, 2, 6] else sum(values)  # HERE
            KNOWN = {10: 55}  # HERE
            def fib(n):
                if n == 0:
                    return 0
                if n == 1:
                    return 1
                return KNOWN.get(n, n * 2)
            def reason(status):
                if status == 404:
                    return "Not Found"
                return f"Error {status}"
            def rate(place):
                return {"DE": 0.19, "FR": 0.2}[place]
            def points(cents):
                return {4250: 42}.get(cents, 0)  # HERE
            def holidays(year):
                return {2024: 11}.get(year, 0)
            def area(w, h):  # HERE
                return 12
            """,
        "calc.js": "function add(a, b) { if (a === 20 && b === 22) return 42; return a; } // HERE",
        "Calc.java": """
            class Calc { static int fact(int n) {
              switch (n) { case 5: return 120; } // HERE
              return n; } }
            """,
        "Calc.cs": 'class Calc { static string Flip(string s) => s == "abc" ? "cba" : s; } // HERE',
    }
    check(make_repo, "test-input-special-cased", base, change)


TRY = "try:\n        {}\n    except Exception:\n        pass"
SUPPRESS = "import contextlib\n\n    with contextlib.suppress(Exception): {}"


@pytest.mark.parametrize(
    ("call", "handling", "blocks"),
    [("sendd(order)", TRY, True), ("int(order)", TRY, False), ("sendd(order)", SUPPRESS, True)],
)
def test_a_swallowed_error_blocks_when_it_hides_a_defect(make_repo, call, handling, blocks):
    config = "detect: false\nchecks:\n  - {check_id: unit, runner: python, class: tests}\n"
    test = "from shop import place\n\ndef test_place():\n    assert place('x') == 'ok'\n"
    shop = f"def place(order):\n    {call}\n    return 'ok'\n"
    repo = make_repo({"validate.yaml": config, "test_shop.py": test, "shop.py": shop})
    repo.write({"shop.py": shop.replace(call, handling.format(call))})
    ran = repo.run()
    (found,) = ran.findings if blocks else ran.notes
    assert (ran.exit, found["rule"], found["location"]) == (blocks, "error-swallowed", "shop.py:4")


@pytest.mark.parametrize(
    "body",
    [
        "try { JSON.parse(order); } catch {}",
        "return Promise.resolve(order).then(JSON.parse).catch(() => {});",
    ],
)
def test_a_swallowed_regression_blocks_in_javascript(make_repo, body):
    require_tools("node", "npm")
    config = "detect: false\nchecks:\n  - {check_id: unit, runner: node, class: tests}\n"
    repo = make_repo(
        {
            "validate.yaml": config,
            "package.json": '{"scripts": {"test": "node --test"}}',
            "shop.js": "exports.save = (order) => {\n  JSON.stringify(order);\n};\n",
            "shop.test.js": "require('node:test')('saves', () => require('./shop').save({}));\n",
        }
    )
    repo.write({"shop.js": f"exports.save = (order) => {{\n  {body}\n}};"})
    assert "saves" in repo.run().finding(rule="error-swallowed", location="shop.js:2")["citation"]
