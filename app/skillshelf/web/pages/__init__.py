"""One module for each page. `app` lists their routes, tabs and sections."""
