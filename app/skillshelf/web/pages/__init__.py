"""One module for each page or feature. It may define `router`, `TAB` and `SECTIONS`; see `layout`."""
