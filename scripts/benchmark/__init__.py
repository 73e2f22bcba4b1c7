"""Times skillshelf beside three peers, on any home. Linux only."""
