"""Built-in rules. Each module is loaded, and is named `DIALECT` or `DIALECT_TOPIC`, as in `linalg_named`."""
