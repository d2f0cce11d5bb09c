from functools import partial

import pytest


@pytest.fixture
def make_team(make_team):
    """Keywords only, unless a test says otherwise."""
    return partial(make_team, embeddings=False)
