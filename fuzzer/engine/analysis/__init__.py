"""Program analyses that the passes query."""
