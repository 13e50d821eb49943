"""Traits in plain words."""

from ndse.core.words import counted
from ndse.models.prior import irrelevant_columns
from ndse.models.traits import Traits

# What a table has when the trait is low, and when it is high. A rare trait has no low side.
_WORDS = {
    "imbalance": ("classes of equal size", "classes of unequal size"),
    "binary": ("no binary columns", "many binary columns"),
    "nominal": ("no nominal columns", "many nominal columns"),
    "resolution": ("columns with few different values", "columns with hardly any ties"),
    "variety": ("columns that are all shaped alike", "columns of very different shapes"),
    "uniform": ("no evenly spread columns", "evenly spread columns"),
    "skew": ("columns that are symmetric or skewed to the left", "columns that are skewed to the right"),
    "tails": ("columns with short tails", "columns with long tails"),
    "dominance": ("values that are about equally common", "columns in which one value is very common"),
    "outliers": ("", "single outliers that dwarf a column's scale"),
    "magnitude": ("small numbers", "large numbers"),
    "units": ("columns on one scale", "columns on very different scales"),
    "offset": ("columns that lie around zero", "columns that lie far from zero"),
    "gaps": ("", "missing values"),
    "correlation": ("nearly independent columns", "strongly correlated columns"),
    "blocks": ("the same correlation throughout", "correlation within a few sets of columns"),
    "collinearity": ("", "blocks of columns that nearly repeat each other"),
    "curvature": ("straight relations between columns", "rows that lie along curves"),
    "halo": ("rows that scatter evenly", "a dense core of rows within a wide halo"),
    "grid": ("", "columns that form a designed grid"),
    "separation": ("clusters that overlap", "clusters that lie far apart"),
    "clusters": ("one cluster for each class", "many small clusters"),
    "spread": ("", "classes that differ in spread"),
    "repeats": ("", "groups of rows that share most of their values"),
    "noise": ("a label with hardly any noise", "a noisy label"),
    "flips": ("no mislabelled rows", "mislabelled rows"),
    "one_sided": ("", "rows of one class that are strewn among the others"),
    "sparsity": ("a signal that is spread over many columns", "a signal that lies in very few columns"),
    "irrelevance": ("", "irrelevant columns"),
    "alignment": ("a label that follows differences between columns", "a label that follows what the columns share"),
    "lines": ("a label with no linear part", "a label that is linear in the columns' ranks"),
    "waves": ("a label with no smooth curves", "a label that follows smooth curves and interactions"),
    "steps": ("a label with no thresholds", "a label that steps at thresholds"),
    "grouping": ("a label that ignores the clusters", "a label that follows the clusters"),
    "shells": ("", "a label that follows the distance from the centre"),
    "rules": ("", "a label that follows exact rules"),
    "parity": ("", "a label that is the parity of a few columns"),
    "label_skew": ("a label that is symmetric or skewed to the left", "a label that is skewed to the right"),
    "label_tails": ("a label with short tails", "a label with long tails"),
}


def trait_words(traits: Traits, columns: int) -> dict[str, str]:
    """What a table of so many columns has, for each of its `unusual` traits.

    Examples
    --------
    >>> trait_words(Traits(irrelevance=2.1, spread=2.0), 17)
    {'irrelevance': '12 irrelevant columns', 'spread': 'classes that differ in spread'}
    """
    words = {name: _WORDS[name][getattr(traits, name) > 0] for name in traits.unusual()}
    if "irrelevance" in words:
        words["irrelevance"] = counted(irrelevant_columns(traits, columns), "irrelevant column")
    return words
