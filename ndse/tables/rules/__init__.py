"""What holds in every row of a table, as data that is never run as code.

Each rule names its `columns`, and says which rows of a table it finds `broken`. A table is (columns, rows), with the
label last, so that -1 is the label. A row with a gap in any of a rule's columns breaks nothing.
"""

from ndse.tables.rules.equation import Equation
from ndse.tables.rules.exclusion import Exclusion
from ndse.tables.rules.inequality import Inequality
from ndse.tables.rules.lookup import Lookup
from ndse.tables.rules.one_hot import OneHot
from ndse.tables.rules.shared_gaps import SharedGaps

Derivation = Equation | Lookup
"""A rule that can `compute` one of its columns from the others."""

Check = Equation | Lookup | Inequality | Exclusion
Rule = Equation | Lookup | Inequality | Exclusion | OneHot | SharedGaps

__all__ = ["Check", "Derivation", "Equation", "Exclusion", "Inequality", "Lookup", "OneHot", "Rule", "SharedGaps"]
