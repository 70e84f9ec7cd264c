"""Labels what users have, end to end: files, folders and spaCy documents."""
