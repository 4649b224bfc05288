import pytest

from voran.vat.countries import EU, valid_vat_id, vat_id_country


def test_the_eu_has_27_members_without_britain():
    assert len(EU) == 27
    assert "GB" not in EU


@pytest.mark.parametrize(
    ("vat_id", "country"),
    [
        ("EL094259216", "GR"),
        ("at u73159280", "AT"),
        ("XI123456782", "XI"),
        ("EU372000041", "EU"),
        ("CHE-116.281.710", "CH"),
        ("143/123/04563", ""),
        ("", ""),
    ],
)
def test_the_prefix_names_the_country(vat_id, country):
    assert vat_id_country(vat_id) == country


@pytest.mark.parametrize(
    ("vat_id", "valid"),
    [
        ("ATU73159280", True),
        ("de 319.048.276", True),
        ("ATU73159281", False),
        ("319048276", False),
        ("CHE116281710", False),
        ("", False),
    ],
)
def test_only_an_eu_id_with_its_check_digit_is_valid(vat_id, valid):
    assert valid_vat_id(vat_id) is valid
