from tests.runners.source.bars import values, with_bars

CART = '''
    """The cart."""
    class Cart:
        def __init__(self, size: int = 0): ...
        def __len__(self): return 1
        def add(self, *items: str, **options: int) -> None:
            def inner(item): return lambda each: each
        @staticmethod
        def of(first, *, second: int) -> "Cart": ...
    def _helper(*items) -> None: ...
    '''


def test_functions_without_hints_and_modules_without_docstrings_are_cited(make_repo):
    bars = with_bars(
        "Type hints | ≥ 80%",
        "Type annotations | on all public functions",
        "Typing | full type hints on new code",
        "Docstrings | on all modules",
    )
    repo = make_repo({"shop/cart.py": CART, "shop/__init__.py": "", **bars})
    repo.write({"shop/pay.py": "def pay(amount: int) -> None:\n    exit(amount)\n"})
    missed = {each["id"]: each["citation"] for each in repo.run().findings}
    public = {"Cart.__init__": 1, "Cart.__len__": 0, "Cart.add": 1, "Cart.of": 0, "pay": 1}
    assert values(repo, "type-hints", "public_type_hint_coverage_pct") == public
    assert values(repo, "type-hints", "type_hint_coverage_pct") == {
        **public,
        "inner": 0,
        "_helper": 0,
    }
    assert missed.keys() == {"type-hints", "type-annotations", "docstrings"}
    assert "shop/cart.py:4" in missed["type-annotations"]
    assert "shop/pay.py:1" in missed["docstrings"]
    assert "cart.py" not in missed["docstrings"]


def test_python_does_not_answer_for_the_type_coverage_of_typescript(make_repo):
    files = {"a.py": "def a() -> None: ...\n", **with_bars("Type coverage | > 95%", "TODOs | none")}
    repo = make_repo(files)
    repo.write({"b.py": "B = 1\n"})
    assert repo.run().exit == 0
    repo.write({"a.ts": "export let a: any;\n"})
    assert repo.run().finding(kind="gate-unmeasured")["id"] == "type-coverage"
