"""Datasets on which one learner beats another: the search, the proof and the explanation."""
