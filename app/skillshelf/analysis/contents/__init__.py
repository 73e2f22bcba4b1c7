"""What a skill's or a plugin's folder holds, and what it runs."""
