"""The knobs of a model for a target that is only a vector: the traits of the prior."""

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.shape import Shape
from ndse.core.target import Target
from ndse.methods.calibration import Pace
from ndse.models.model import Model
from ndse.models.prior import draw_model
from ndse.models.prior_columns import share_trait
from ndse.models.traits import Traits

# The shape has the class counts, and few targets ask for the others.
_LEFT_ORDINARY = ("imbalance", "gaps", "repeats", "parity")
_STIFFNESS = 2e-3


class PriorKnobs:
    """The prior's models of one shape. What the traits leave open, such as which columns matter, is drawn once."""

    pace = Pace(0.5, 0.15, 6.0)
    explored_share = 0.1

    def __init__(self, shape: Shape, target: Target | None, rng: np.random.Generator) -> None:
        self._shape, self._seed = shape, int(rng.integers(2**63))
        wanted = {} if target is None else target.values
        counts = {"nominal": wanted.get("nr_cat", 0), "binary": wanted.get("nr_bin")}
        self._stated = {
            kind: share_trait(kind, min(max(round(count) / shape.columns, 0), 1))
            for kind, count in counts.items()
            if count is not None
        }
        unused = () if shape.task == "regression" else ("label_skew", "label_tails")
        self._names = [name for name in Traits._fields if name not in (*_LEFT_ORDINARY, *unused, *self._stated)]
        self.stiffness = np.full(len(self._names), _STIFFNESS)

    def __call__(self, setting: Floats) -> Model:
        traits = Traits.of(setting, self._names)._replace(**self._stated)
        return draw_model(self._shape, np.random.default_rng(self._seed), traits)
