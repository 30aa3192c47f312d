import pytest

from downdip.wells.simulation.field import Field


@pytest.fixture(scope="session")
def field():
    return Field(16, seed=5)


@pytest.fixture(scope="session")
def truth(field):
    return field.well(0)
