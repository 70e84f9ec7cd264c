"""The `clar` command: argument parsing and printing. Heavy imports stay inside `run`."""
