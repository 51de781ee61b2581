import pytest

from tests.studio.reviewing import Desk, Reviewer


@pytest.fixture
def desk(tmp_path, studio):
    return Desk(tmp_path, studio)


@pytest.fixture(scope="session")
def reviewers(studio):
    return [Reviewer(studio) for _ in range(3)]


@pytest.fixture
def reviewer(reviewers):
    return reviewers[0]
