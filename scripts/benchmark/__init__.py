"""Times skillshelf beside two peers, on any home. Linux only."""
