"""Folders of many datasets: writing, resuming, reading and verifying them, whichever command they are for."""
