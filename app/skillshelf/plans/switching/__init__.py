"""From switches that were asked for to a plan that does those and nothing else."""
