"""The `paper` set: the 29 features on which the NDSE paper reports its errors."""

from metafeatures.paper.extractor import PaperExtractor

__all__ = ["PaperExtractor"]
