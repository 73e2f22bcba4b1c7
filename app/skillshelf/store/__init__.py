"""What the user would miss, as plain files in the data folder, each with a format version."""
