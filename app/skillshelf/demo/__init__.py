"""Makes a throwaway home of made-up skills, which shows every feature."""
