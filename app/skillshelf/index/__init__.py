"""What skillshelf knows of the disk, kept in SQLite and kept current."""
