"""`lazy_imports` and `lazy_exports`, on small packages that note when they are imported."""

import builtins
import importlib
import sys
import textwrap
import threading

import pytest

HEADER = "from validate_core.lazy import lazy_exports, lazy_imports\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Return a function that writes the package `shop` with this `__init__`, and imports it."""
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "shop").mkdir()
    for name in ("cart", "till"):
        (tmp_path / f"shop/{name}.py").write_text(f"NAME = {name!r}\nclass Item: ...\n")
    (tmp_path / "shop/broken.py").write_text("import no_such_module\n")

    def load(source):
        (tmp_path / "shop/__init__.py").write_text(HEADER + textwrap.dedent(source))
        importlib.invalidate_caches()
        return importlib.import_module("shop")

    yield load
    for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("statement", "use"),
    [
        ("from shop import cart", "cart.NAME"),
        ("from shop import cart as basket, till", "basket.NAME"),
        ("import shop.cart", "shop.cart.NAME"),
    ],
)
def test_a_module_is_imported_on_first_use(load, statement, use):
    shop = load(f"with lazy_imports():\n    {statement}\ndef use(): return {use}\n")
    assert "shop.cart" not in sys.modules
    assert shop.use() == "cart"
    assert "shop.till" not in sys.modules


def test_a_failing_import_raises_at_each_use(load):
    shop = load("with lazy_imports():\n    from shop import broken as later\n")
    for _ in range(2):
        with pytest.raises(ModuleNotFoundError, match="no_such_module"):
            shop.later.anything  # noqa: B018


def test_imports_are_plain_again_after_an_error_in_the_block(load):
    plain = builtins.__import__
    with pytest.raises(ZeroDivisionError):
        load("with lazy_imports():\n    1 / 0\n")
    assert builtins.__import__ is plain


def test_another_modules_imports_are_not_deferred_meanwhile(load):
    shop = load(
        """
        import threading
        other = {}
        with lazy_imports():
            thread = threading.Thread(target=exec, args=("from shop.till import NAME", other))
            thread.start()
            thread.join()
        """
    )
    assert shop.other["NAME"] == "till"


def test_threads_that_race_to_the_first_use_get_one_module(load):
    shop = load("with lazy_imports():\n    from shop import cart as later\n")
    items = []
    threads = [threading.Thread(target=lambda: items.append(shop.later.Item)) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert items == [sys.modules["shop.cart"].Item] * 8


def test_an_export_is_the_real_object_and_loads_only_its_module(load):
    shop = load(
        """
        with lazy_exports():
            from shop.cart import Item
            from shop.till import NAME
            OldItem = Item
        """
    )
    assert {"Item", "NAME", "OldItem"} <= set(dir(shop))
    assert "shop.cart" not in sys.modules
    assert shop.OldItem is shop.Item is sys.modules["shop.cart"].Item
    assert "shop.till" not in sys.modules
    with pytest.raises(AttributeError, match="module 'shop' has no attribute 'other'"):
        shop.other  # noqa: B018
