"""Reading the real disk, or the disk as a plan would leave it, and asking git. Nothing here writes."""
