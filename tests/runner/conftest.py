import pytest
from support.runs import Bench


@pytest.fixture
def bench(tmp_path, api):
    return Bench(tmp_path, api)
