"""Trains methods x settings x seeds and compares them. Only `worker` needs torch."""
