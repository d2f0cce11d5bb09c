"""Alembic's entry. It migrates inside the caller's transaction, which holds the write lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="deskwork_version")
context.run_migrations()
