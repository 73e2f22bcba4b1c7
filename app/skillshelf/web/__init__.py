"""The local dashboard: its routes, and what prepares their templates."""
