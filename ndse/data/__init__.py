"""Data in and out: files, OpenML, the bundled datasets and the reference vectors."""
