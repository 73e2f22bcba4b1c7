"""What the agents' logs show: following them, reports of use, and the self-check."""
