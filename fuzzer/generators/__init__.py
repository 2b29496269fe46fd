"""Generators of programs and pass pipelines, driven by `Choices`."""
