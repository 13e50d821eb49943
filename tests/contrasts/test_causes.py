from ndse.contrasts.designs import Design
from ndse.contrasts.duel import Duel
from ndse.contrasts.referee import Referee
from ndse.learners.holdout import Holdout
from ndse.models.traits import Traits
from ndse.streams.drawing import Recipe, Size


def test_a_planted_cause_is_named_and_idle_traits_are_dropped():
    traits = Traits(shells=3.0, magnitude=2.0, offset=-2.0, label_skew=3.0, noise=-1.0, imbalance=-1.0)
    holdout = Holdout({"rbf": "rbf", "logistic": "logistic"}, "classification", timeout=None)
    referee = Referee(holdout, dict.fromkeys(holdout.estimators))
    duel = Duel(referee, "rbf", "logistic", Design(Recipe(Size(200, 4, 2), traits, 0)), seed=0)
    lead = duel.proof()["lead"]
    causes = {cause["trait"]: cause["lead_without"] for cause in duel.causes(lead)["causes"]}
    assert lead > 0.15 and causes["shells"] < lead / 3
    assert not causes.keys() & {"magnitude", "offset", "label_skew"}
