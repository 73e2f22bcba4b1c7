"""What runs inside the agents' hooks. Every prompt waits for it, so it imports almost nothing."""
