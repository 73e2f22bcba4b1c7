"""One module for each page, or each section of a page: its routes, and the context of its templates."""
