"""The method whose genome is a samplable model."""

from ndse.methods.model.method import ModelMethod

__all__ = ["ModelMethod"]
