"""Run by skillshelf at start, inside its own transaction.

A migration's file name starts with its revision, a four-digit number. Leave foreign keys off here: with them on,
a batch migration deletes cascading rows.
"""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
