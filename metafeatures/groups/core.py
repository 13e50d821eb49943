"""The features of the `core` set, in its order."""

from metafeatures.groups import general, information, statistical, tree

FEATURES = (*general.CORE, *statistical.CORE, *information.CORE, *tree.CORE)
