import numpy as np

from ndse.methods.calibration import Calibration, Pace

PACE = Pace(0.5, 0.2, 5.0)


def calibrated(residuals_of, probes):
    calibration, rng = Calibration(np.zeros(4), np.full(4, 1e-3), probes, PACE), np.random.default_rng(0)
    while not calibration.is_over:
        setting = calibration.propose(rng)
        calibration.observe(setting, residuals_of(setting, rng))
    return calibration.centre


def test_it_finds_the_setting_through_noise():
    wanted = np.array([3.0, -2.0, 0.5, 0.0])
    found = calibrated(lambda setting, rng: setting - wanted + rng.normal(0, 0.1, 4), 200)
    np.testing.assert_allclose(found, wanted, atol=0.2)


def test_a_wild_residual_takes_no_step_beyond_reach():
    found = calibrated(lambda setting, rng: np.array([1e14 * (setting.sum() + 50)]), 6)
    assert 0 < np.linalg.norm(found) <= PACE.reach * PACE.first_spread
