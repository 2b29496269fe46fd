"""One report model and its renderers."""
