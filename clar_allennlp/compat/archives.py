"""What this package adds to AllenNLP's archives."""

# The folder of a run that every archive takes along, whatever `include_in_archive` says.
EXTRAS_FOLDER = "clar"
