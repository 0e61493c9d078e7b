import pytest

from tests.support.services import Postgres, Redis


@pytest.fixture(scope="session")
def postgres():
    service = Postgres()
    service.start()
    yield service
    service.remove()


@pytest.fixture(scope="session")
def redis():
    service = Redis()
    service.start()
    yield service
    service.crash()
