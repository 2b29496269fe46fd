"""The built-in compiler."""
