PROJECT = {
    "validate.yaml": "detect: false\nchecks:\n- {check_id: unit, runner: python, class: tests}\n",
    "measure.md": """
        ## Metrics

        | Metric | Baseline | Target | Proof |
        |---|---|---|---|
        | Proven | 0 | at least 1 | `new_tests_failing_on_base` |
        """,
    "shop.py": "def double(n):\n    return n * 2\n",
    "test_shop.py": "import shop\n\ndef test_two():\n    assert shop.double(2) == 4\n",
}
IDLE = PROJECT["test_shop.py"] + "\ndef test_three():\n    assert shop.double(3) == 6\n"


def test_only_an_added_test_that_needs_the_change_proves_it(make_repo):
    repo = make_repo(PROJECT)
    repo.write({"test_shop.py": IDLE})
    assert repo.run().finding(kind="benchmark-below-floor")["id"] == "proven"

    repo.write(
        {
            "shop.py": PROJECT["shop.py"] + "\ndef half(n):\n    return n // 2\n",
            "test_shop.py": IDLE + "\ndef test_half():\n    assert shop.half(4) == 2\n",
            "test_half.py": "from shop import half\n\ndef test_odd():\n    assert half(5) == 2\n",
        }
    )

    assert repo.run().exit == 0
    assert repo.result("unit")["measures"]["new_tests_failing_on_base"] == 2
