"""All the rules that real rows keep, and that chance would not give."""

import numpy as np

from ndse.tables.rules import Equation, Inequality, Rule
from ndse.tables.rules.evidence import Evidence
from ndse.tables.rules.exclusion import find_exclusions
from ndse.tables.rules.inequality import find_orders, widened
from ndse.tables.rules.lookup import find_lookups
from ndse.tables.rules.one_hot import find_one_hots
from ndse.tables.rules.products import find_products
from ndse.tables.rules.shared_gaps import find_shared_gaps
from ndse.tables.rules.sums import find_sums


def find_rules(evidence: Evidence) -> list[Rule]:
    """The more telling first: where two would compute one column, the earlier does."""
    one_hots = list(find_one_hots(evidence))
    indicators = [set(one.columns) for one in one_hots]
    sums = [one for one in find_sums(evidence) if not any(set(one.columns) <= block for block in indicators)]
    equations = [*sums, *find_products(evidence, sums)]
    explained = [set(one.columns) for one in equations] + indicators
    lookups = find_lookups(evidence)
    return [
        *one_hots,
        *equations,
        *(one for one in lookups if not any(set(one.columns) <= columns for columns in explained)),
        *_orders(evidence, equations),
        *find_exclusions(evidence),
        *find_shared_gaps(evidence),
    ]


def _orders(evidence: Evidence, equations: list[Equation]) -> list[Inequality]:
    """Each column's tightest order also takes in any further parts of it, unless an equation has them all."""
    orders, tightest = list(find_orders(evidence)), {}
    for order in sorted(orders, key=lambda one: -np.subtract(*evidence.known(*one.columns)).std()):
        tightest[order.columns[0]] = order
    in_equations = {at for one in equations for at in one.columns}
    return [
        widened(one, evidence) if one in tightest.values() and one.columns[0] not in in_equations else one
        for one in orders
    ]
