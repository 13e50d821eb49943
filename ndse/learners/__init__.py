"""Learners, cross-validation and their scores."""
