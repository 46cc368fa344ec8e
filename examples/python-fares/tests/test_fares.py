import pytest
from fares import fare


def test_an_adult_pays_by_distance():
    assert fare(1, 30) == 215
    assert fare(10, 30) == 350


def test_a_child_pays_half():
    assert fare(10, 5) == 175


def test_a_journey_has_a_length():
    with pytest.raises(ValueError, match="length"):
        fare(0, 30)
