"""A floor that the product's profile states in a sentence is a bar."""

from tests.plugins.garura.product import SPINE, quick


def test_an_epic_is_held_to_a_floor_amid_other_words(make_product):
    product = make_product(quick())
    product.edit(SPINE, "every rule has a test", "Coverage must stay above 80% on every release")
    assert product.run().finding(id="profile-testability")["kind"] == "gate-unmeasured"


def test_a_floor_for_one_part_of_the_product_is_only_listed(make_product):
    product = make_product(quick())
    product.edit(SPINE, "every rule has a test", "Coverage of the money module stays above 80%")
    ran = product.run()
    assert ran.findings == []
    assert any("money module" in note["citation"] for note in ran.notes)
