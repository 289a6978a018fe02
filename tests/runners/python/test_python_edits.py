import pytest

from validate_runners.python.module_diff import ModuleDiff, caching_functions, compare

MODULE = '''
LIMIT = 3

class Cart:
    def total(self, tax=1):
        """The sum."""
        def inner():
            return 5
        return 7
'''


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return 7", "return 8", ModuleDiff(frozenset({"Cart.total"}), outside=False)),
        ("return 5", "return 6", ModuleDiff(frozenset({"Cart.total"}), outside=False)),
        ("return 7", "return (7)  # seven", ModuleDiff(outside=False)),
        ("LIMIT = 3", "LIMIT = 4", ModuleDiff()),
        ("tax=1", "tax=2", ModuleDiff()),
        ("The sum.", "A sum.", ModuleDiff()),
        ("    def total", "    @property\n    def total", ModuleDiff()),
        ("return 7", "return (", ModuleDiff()),
    ],
)
def test_what_an_edit_touches(old, new, expected):
    assert compare(MODULE, MODULE.replace(old, new)) == expected


@pytest.mark.parametrize(
    ("source", "remembers"),
    [
        ("@functools.lru_cache(maxsize=2)\ndef f(): return g()", True),
        ("def f(): return g()\nf = lru_cache(None)(f)", True),
        ("def f():\n    global kept\n    kept = g()", True),
        ("def f(key):\n    KEPT[key] = g()", True),
        ("def f(key):\n    return KEPT.setdefault(key, g())", True),
        ("def f(key, kept={}):\n    kept[key] = g()", True),
        ("def f(cls):\n    cls.kept = g()", True),
        ("def f(self):\n    if self.kept is None:\n        self.kept = g()", True),
        ("def f(self):\n    try: return self.kept\n    except Exception: self.kept = g()", True),
        ("def f(items):\n    found = {}\n    found[1] = g()\n    items.append(found)", False),
        ("def f(self):\n    self.size = g()", False),
    ],
)
def test_which_functions_may_remember(source, remembers):
    assert caching_functions(source) == ({"f"} if remembers else set())
