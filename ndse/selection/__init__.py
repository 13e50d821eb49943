"""Choosing a learner for a table, with a selector that is trained on streamed datasets."""
