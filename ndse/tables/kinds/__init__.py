"""The kinds of column. Each can `spell` a model's values as the table's own words, and `read` them again."""

from ndse.tables.kinds.date import Date
from ndse.tables.kinds.duration import Duration
from ndse.tables.kinds.levels import Levels
from ndse.tables.kinds.made_up import MadeUp
from ndse.tables.kinds.number import Number

Kind = Number | Date | Duration | Levels | MadeUp

__all__ = ["Date", "Duration", "Kind", "Levels", "MadeUp", "Number"]
