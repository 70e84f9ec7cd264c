"""From users' text or files to frames."""
