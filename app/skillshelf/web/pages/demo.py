from skillshelf.demo.shelf import DemoShelf
from skillshelf.web.layout import Section

SECTIONS = [Section("notices", 0, "parts/demo.html", lambda page: {} if isinstance(page.shelf, DemoShelf) else None)]
