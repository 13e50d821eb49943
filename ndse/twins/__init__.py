"""Twins of real tables, their what-if variants, and files of fresh rows."""
