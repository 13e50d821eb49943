"""The `behaviour` set: `core`, and how well five quick learners predict rows that they have not seen."""

from metafeatures.behaviour.extractor import BehaviourExtractor

__all__ = ["BehaviourExtractor"]
