"""Format 4 keeps what a lead does to datasets, rounds and pictures."""

revision = "4"
down_revision = "3"


def upgrade() -> None:
    pass
