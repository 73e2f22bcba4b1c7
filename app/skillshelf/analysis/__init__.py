"""Pure functions of an inventory, shared by the pages and the command line."""
