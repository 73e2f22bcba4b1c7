"""Plans that change a skill's file, or link to its folder."""
