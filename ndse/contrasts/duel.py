"""One lead, after the search: its proof on new draws, its causes, and its learning curves."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, islice

import numpy as np

from ndse.contrasts.designs import Design
from ndse.contrasts.referee import Referee, model_of, scores_of
from ndse.core.dataset import Floats
from ndse.core.words import counted
from ndse.learners.leads import PROOF_DRAWS, Estimate, lead_of
from ndse.models.trait_words import trait_words
from ndse.store.digests import derived_seed, digest
from ndse.store.layout import Record
from ndse.streams.drawing import least_rows

_ORDINARY_COLUMNS = 10
# A trait is not needed if this share of the lead is left without it, or if it takes away no more than this share.
_KEPT_SHARE, _NEGLIGIBLE_SHARE = 0.7, 0.1
_ABLATION_DRAWS, _CHECK_DRAWS = 3, 4
_MILD = 1.0
_CURVE_FACTORS, _CURVE_DRAWS = (1 / 8, 1 / 4, 1 / 2, 2), 3


@dataclass(eq=False)
class Duel:
    """Two learners on one design. Each purpose has draws of its own, and none of them is the search's."""

    referee: Referee
    winner: str
    loser: str
    design: Design
    seed: int
    failures: list[Record] = field(default_factory=list)

    def proof(self) -> Record:
        """The lead is confirmed if its interval is above 0, and both learners worked on most draws."""
        draws = np.array(list(islice(self._draws(self.design, "proof"), PROOF_DRAWS)))
        draws = draws[~np.isnan(draws).any(axis=1)]
        lead = Estimate.of(lead_of(*draws.T))
        return {
            "lead": lead.mean,
            "lead_low": lead.low,
            "lead_high": lead.high,
            "confirmed": lead.low > 0 and 2 * len(draws) > PROOF_DRAWS,
            "winner_score": Estimate.of(draws[:, 0]).mean,
            "loser_score": Estimate.of(draws[:, 1]).mean,
            "chance": Estimate.of(draws[:, 2]).mean,
            "draws": len(draws),
        }

    def causes(self, lead: float) -> Record:
        """What the lead cannot do without, the most needed first, and the lead that is left with only that."""
        design, traits, current = self.design, self.design.recipe.traits, lead
        # Most traits are mild and matter little, so they are first tried all at once.
        mild = design.varied(
            traits.with_ordinary(*(one for one in traits.unusual() if abs(getattr(traits, one)) < _MILD))
        )
        if self._lead_of(mild, harmless := (1 - _NEGLIGIBLE_SHARE) * lead) >= harmless:
            design = mild
        left: dict[str, float] = {}
        for name in [*design.recipe.traits.unusual()[::-1], "classes", "columns"]:
            simpler, harmless = _without(design, name), current - _NEGLIGIBLE_SHARE * lead
            without = current if _are_alike(simpler, design) else self._lead_of(simpler, harmless)
            if without >= min(_KEPT_SHARE * lead, harmless):
                design, current = simpler, min(without, lead)
            else:
                left[name] = without
        words = _words(design)
        needed = sorted(left, key=lambda name: np.nan_to_num(left[name], nan=np.inf))
        checks = np.array(list(islice(self._leads(design, "check"), _CHECK_DRAWS)))
        return {
            "causes": [{"trait": name, "words": words[name], "lead_without": left[name]} for name in needed],
            "cause_lead": Estimate.of(checks).mean,
        }

    def curves(self, proof: Record) -> Record:
        """Both learners' mean scores by the number of rows that they train on."""
        rows, _, classes = self.design.recipe.size
        scores = {rows: [proof["winner_score"], proof["loser_score"]]}
        for size in (round(rows * factor) for factor in _CURVE_FACTORS):
            if size >= 2 * least_rows(classes):
                draws = np.array(list(islice(self._draws(self.design, "curve", size), _CURVE_DRAWS)))
                scores[size] = [Estimate.of(one).mean for one in draws.T[:2]]
        winner, loser = zip(*(scores[size] for size in sorted(scores)), strict=True)
        return {"rows": sorted(scores), "winner": winner, "loser": loser}

    def _lead_of(self, design: Design, enough: float) -> float:
        """One draw does if it shows `enough`. Variants share their seeds. A failure gives NaN, so the trait stays."""
        leads = self._leads(design, "ablation")
        if not (first := next(leads)) < enough:
            return first
        return float(np.mean([first, *islice(leads, _ABLATION_DRAWS - 1)]))

    def _leads(self, design: Design, purpose: str) -> Iterator[float]:
        return (float(lead_of(*draw)) for draw in self._draws(design, purpose))

    def _draws(self, design: Design, purpose: str, rows: int | None = None) -> Iterator[Floats]:
        """The winner's score, the loser's and chance, without end.

        Every other time, one draw is split in two. A user may go either way, and a rare class makes them differ.
        """
        for number in count():
            seed = derived_seed(self.seed, purpose, number)
            bout = self.referee.bout(
                design, seed, rows or design.recipe.size.rows, (self.winner, self.loser), number % 2 == 1
            )
            self.failures += bout["failures"]
            yield np.append(*scores_of(bout))


def _without(design: Design, name: str) -> Design:
    size, traits, _ = design.recipe
    if name == "columns":
        return design.varied(columns=_ORDINARY_COLUMNS)
    return (
        design.varied(classes=min(size.classes, 2)) if name == "classes" else design.varied(traits.with_ordinary(name))
    )


def _are_alike(first: Design, second: Design) -> bool:
    """Some traits do nothing beside certain others, and then need no learner to tell."""
    return first == second or _rows_digest(first) == _rows_digest(second)


@lru_cache(maxsize=4)
def _rows_digest(design: Design) -> str:
    return digest(model_of(design).draw(100, np.random.default_rng(0)))


def _words(design: Design) -> dict[str, str]:
    (_, columns, classes), traits, _ = design.recipe
    words = trait_words(traits, columns)
    if design.is_numeric and "nominal" in words:
        words["nominal"] = words["nominal"].replace("nominal columns", "columns of unordered codes")
    width = ("only " if columns < _ORDINARY_COLUMNS else "") + counted(columns, "column")
    return words | {"columns": width + " in all" * ("irrelevance" in words), "classes": counted(classes, "class")}
