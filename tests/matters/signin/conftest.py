import pytest

from apps.matters.accounts import change_details, create_user, set_password
from tests.matters.signin.steps import PASSWORD


@pytest.fixture
def rae(reviewer):
    set_password(reviewer, PASSWORD)
    change_details(reviewer, name="Rae", email="rae@firm.example", actor=None)
    return reviewer


@pytest.fixture
def root(db):
    return create_user("root", site_admin=True)
