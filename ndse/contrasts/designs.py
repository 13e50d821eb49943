"""What a contrast varies: a recipe of the prior, within the kind of data that the user asks for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ndse.core.dataset import Column, Dataset, Floats, Schema
from ndse.core.errors import NdseError
from ndse.core.protocols import Score
from ndse.methods.model.adjustments import OF_CLASS_SHARES
from ndse.models.model import Model
from ndse.models.traits import KINDS, RARE, Traits, of_kind
from ndse.store.layout import Record
from ndse.streams.drawing import TRAITS, Recipe, Size
from ndse.streams.sampler import Sampler
from ndse.targets.features import measure

_LABEL_DECIMALS = 6
_STEP, _RARE_LEVEL = 1.6, 2.3
# How far a trait may move from those of a real dataset, and by what factor the number of columns.
_LIKE_REACH, _LIKE_WIDENING = 0.7, 1.3
# The rarer of two classes keeps a dozen of 300 rows. With a handful, leads are mostly luck.
_MOST_IMBALANCE = 2.6
_REPAIR_STEPS, _MOST_SAMPLES = 12, 200
_IS_RARE = np.array([name in RARE for name in Traits._fields])


@dataclass(frozen=True)
class Design:
    """A model of the prior, as learners get it. A numeric label has an sd of 1, so that no lead comes from its units.

    Attributes
    ----------
    recipe : Recipe
    is_numeric : bool
        Whether nominal columns become whole numbers.
    anchor : Recipe or None
        A draw for a real dataset, near which this design and its descendants stay.
    like : str or None
        That dataset's name.
    """

    recipe: Recipe
    is_numeric: bool = True
    anchor: Recipe | None = None
    like: str | None = None

    def model(self) -> Model:
        model = self.recipe.model()
        model = replace(model, schema=self._schema(model.schema))
        if model.task == "classification":
            return model
        marginals, unit = model.marginals, _label_unit(model)
        values, decimals = marginals.values.copy(), np.append(marginals.decimals[:-1], _LABEL_DECIMALS)
        values[marginals.starts[-2] :] /= unit
        return replace(model, marginals=replace(marginals, values=values, decimals=decimals))

    def table(self) -> Dataset | None:
        """The dataset that stands for the model, unless it is not fit to use."""
        if (table := self.recipe.dataset()) is None:
            return None
        table = replace(table, schema=self._schema(table.full_schema))
        if table.task == "classification":
            return table
        return replace(table, y=(table.y / _label_unit(self.recipe.model())).round(_LABEL_DECIMALS))

    def varied(self, traits: Traits | None = None, **size: int) -> "Design":
        recipe = self.recipe
        return replace(self, recipe=Recipe(recipe.size._replace(**size), traits or recipe.traits, recipe.seed))

    @cached_property
    def point(self) -> Floats:
        """Its traits, and its size in like units."""
        return np.append(self.recipe.traits, 2 * np.log(self.recipe.size[1:]))

    def record(self) -> Record:
        size, traits, seed = self.recipe
        return {"size": list(size), "traits": traits._asdict(), "seed": seed, "is_numeric": self.is_numeric}

    @classmethod
    def of(cls, record: Record) -> "Design":
        return cls(Recipe(Size(*record["size"]), Traits(**record["traits"]), record["seed"]), record["is_numeric"])

    def _schema(self, schema: Schema) -> Schema:
        if not self.is_numeric:
            return schema
        return replace(schema, columns=tuple(Column(c.name, whole=True) if c.levels else c for c in schema.columns))


def _label_unit(model: Model) -> float:
    scores = np.random.default_rng(0).standard_normal((1, 2000))
    return float(model.marginals.at(scores, len(model.gap_shares))[0].std()) or 1.0


@dataclass(frozen=True)
class DesignSpace:
    """The search's method. A mutation is cheap and may be unfit, so `admitted` comes before any learner sees it.

    Attributes
    ----------
    sampler : Sampler
        Ordinary data of the user's kind.
    is_numeric : bool
        Whether designs have neither nominal columns nor gaps.
    is_anchored : bool
        Whether they stay near the real datasets to which the sampler is fitted.
    """

    sampler: Sampler
    is_numeric: bool
    is_anchored: bool

    def sample(self, rng: np.random.Generator) -> Design:
        """An ordinary design or, more often, a wild one."""
        for _ in range(_MOST_SAMPLES):
            drawn = self.sampler.draw(int(rng.integers(2**62)))
            anchor = (drawn.recipe, drawn.component.name) if self.is_anchored else ()
            design = Design(drawn.recipe, self.is_numeric, *anchor)
            wild = self.admitted(self._wild(design, rng), rng) if rng.random() < 0.75 else None
            if found := wild or self.admitted(design, rng):
                return found
        raise NdseError("No usable dataset lies in the ranges of `where=`. Widen them.")

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Design:
        raise NotImplementedError("A contrast starts from the prior, and never from a dataset.")

    def decode(self, genome: Design) -> Dataset:
        table = genome.table()
        assert table is not None
        return table

    def model(self, genome: Design) -> Design:
        """A design is far smaller to send to a worker than its model."""
        return genome

    def mutate(self, genome: Design, score: Score | None, rng: np.random.Generator) -> Design:
        """A few traits move, and at times the size or the seed."""
        (size, _, seed), values = genome.recipe, np.array(genome.recipe.traits)
        moved = rng.random(TRAITS) < rng.choice([0.06, 0.15, 0.3])
        values += moved * _STEP * rng.standard_normal(TRAITS)
        # A small step seldom starts or ends what most tables lack.
        switched = _IS_RARE & (rng.random(TRAITS) < 0.04)
        values[switched] = np.where(values[switched] > 1, 0, rng.normal(_RARE_LEVEL, 0.6, switched.sum()))
        if rng.random() < 0.4:
            size = size._replace(columns=round(size.columns * np.exp(rng.normal(0, 0.7))))
        if rng.random() < 0.15:
            size = size._replace(classes=size.classes + int(rng.choice([-3, -1, 1, 3])))
        seed = int(rng.integers(2**63)) if rng.random() < 0.15 else seed
        return self._confined(replace(genome, recipe=Recipe(size, Traits.of(values), seed)))

    def crossover(self, first: Design, second: Design, rng: np.random.Generator) -> tuple[Design, Design]:
        """Each takes some of the other's traits."""
        swapped = rng.random(TRAITS) < 0.4
        one, other = (
            self._confined(own.varied(Traits.of(np.where(swapped, mate.recipe.traits, own.recipe.traits))))
            for own, mate in ((first, second), (second, first))
        )
        return one, other

    def admitted(self, design: Design, rng: np.random.Generator) -> Design | None:
        """The design, or one near it, whose table is usable and in the user's ranges."""
        if self._holds(design := self._confined(design)):
            return design
        if (steering := self.sampler.steering) is None:
            return None
        size, traits, _ = design.recipe
        for step in steering.walk(size, np.array(traits), steering.box, _REPAIR_STEPS, rng):
            repaired = self._confined(replace(design, recipe=step.recipe))
            if steering.is_inside(step.values) and self._holds(repaired):
                return repaired
        return None

    def _holds(self, design: Design) -> bool:
        table, steering = design.table(), self.sampler.steering
        return table is not None and (steering is None or steering.is_inside(measure(steering.features, table)))

    def _wild(self, design: Design, rng: np.random.Generator) -> Design:
        """Of any width, with little noise to hide a difference, and often of a rare kind."""
        region, values = self.sampler.region, 1.2 * rng.standard_normal(TRAITS)
        values[_IS_RARE] = np.where(rng.random(_IS_RARE.sum()) < 0.15, rng.normal(_RARE_LEVEL, 0.6, _IS_RARE.sum()), 0)
        if rng.random() < 0.5:
            values = of_kind(values, list(KINDS)[rng.integers(len(KINDS))], rng)
        traits = Traits.of(values)
        traits = traits._replace(noise=min(traits.noise, 0) - 0.5, flips=min(traits.flips, 0) - 0.5)
        columns = np.exp(rng.uniform(np.log(max(region.smallest.columns, 2)), np.log(region.largest.columns + 1)))
        return design.varied(traits, columns=int(columns))

    def _confined(self, design: Design) -> Design:
        (rows, columns, classes), traits, seed = design.recipe
        if anchor := design.anchor:
            traits = Traits.of(anchor.traits + np.subtract(traits, anchor.traits).clip(-_LIKE_REACH, _LIKE_REACH))
            columns = round(
                min(max(columns, anchor.size.columns / _LIKE_WIDENING), anchor.size.columns * _LIKE_WIDENING)
            )
            classes = anchor.size.classes
        elif not any(spec.quantity in OF_CLASS_SHARES for spec in self.sampler.region.specs):
            traits = traits._replace(imbalance=min(traits.imbalance, _MOST_IMBALANCE))
        # Repeated values are shared only within one draw, so a lead would depend on how rows are split.
        traits = traits.with_ordinary("repeats", *["gaps"] * self.is_numeric)
        size = self.sampler.region.confined((rows, max(columns, 2), classes))
        return replace(design, recipe=Recipe(size, traits, seed))
