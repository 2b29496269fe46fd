"""Edits a copy of a program in any dialect, and repairs the IR after the edit."""
