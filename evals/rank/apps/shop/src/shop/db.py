"""The database engine and its sessions."""

from contextlib import contextmanager

from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Session

from .settings import DATABASE_POOL_SIZE, DATABASE_URL

engine = create_engine(DATABASE_URL, pool_size=DATABASE_POOL_SIZE)


class Base(DeclarativeBase):
    pass


@contextmanager
def transaction():
    """A connection from the pool, committed on success."""
    with Session(engine) as session, session.begin():
        yield session
