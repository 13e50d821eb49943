import ast
from pathlib import Path

import numpy as np
import pytest
from deap import tools
from scipy.stats import ks_2samp

import ndse
import ndse_baselines
from ndse import Dataset, Shape
from ndse.optimizers.global_random import seeded_globals
from ndse_baselines.genes import BoundedGenes
from ndse_baselines.gmm import GMM
from ndse_baselines.vect import SeededVect, Vect

GENES = 20_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_only_public_names_are_imported():
    for path in Path(ndse_baselines.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and not node.level and node.module.startswith("ndse"):
                assert node.module == "ndse" and {alias.name for alias in node.names} <= set(ndse.__all__)


@pytest.mark.parametrize("gene", [-1.95, 0.3, 2.0])
def test_mutation_follows_deap(gene, rng):
    ours = BoundedGenes(GENES, 1, 0.5).mutate(np.full(GENES, gene), None, rng)
    with seeded_globals(rng):
        (theirs,) = tools.mutPolynomialBounded([gene] * GENES, 20, -2, 2, 0.5)
    assert ks_2samp(ours.round(9), np.round(theirs, 9)).pvalue > 0.001


@pytest.mark.parametrize("parents", [(-0.5, 1.0), (1.98, -1.0), (-2.0, 2.0)])
def test_crossover_follows_deap(parents, rng):
    ours = BoundedGenes(GENES, 1, 0).crossover(*(np.full(GENES, gene) for gene in parents), rng)
    with seeded_globals(rng):
        theirs = tools.cxSimulatedBinaryBounded(*([gene] * GENES for gene in parents), 20, -2, 2)
    for our_child, their_child in zip(ours, theirs, strict=True):
        assert ks_2samp(our_child, their_child).pvalue > 0.001


@pytest.mark.parametrize("method", [Vect, GMM])
@pytest.mark.parametrize("gene", [0, np.inf, np.nan])
def test_a_degenerate_genome_has_no_constant_column(method, gene):
    method = method(Shape((3, 2, 1), 4))
    X, _ = method.decode(method.repair(np.full(len(method.bounds[0]), gene)))
    assert np.isfinite(X).all() and (np.ptp(X, axis=0) > 0.1).all()


def test_vect_keeps_the_meta_features_of_a_start_of_its_shape(rng):
    wine = ndse.load("wine")
    method, extract = SeededVect(Shape(tuple(wine.class_counts), 13)), ndse.extractor("paper")
    assert extract(*method.decode(method.encode(wine, rng))) == pytest.approx(extract(*wine))
    assert np.abs(method.sample(rng)).max() == 2
    assert extract(*method.decode(method.sample(rng))) == pytest.approx(extract(*wine))


@pytest.mark.parametrize(("method", "columns"), [("vect", 4), ("gmm", 4), ("gmm", 25)])
def test_a_run_continues_from_its_result(method, columns):
    first = ndse.generate("iris", method=method, columns=columns, budget=60)
    again = ndse.generate("iris", method=method, columns=columns, budget=1, init=first)
    assert pytest.approx(first.X, abs=1e-9) == again.X


def test_gmm_has_the_published_genes_until_it_is_wide():
    assert len(GMM(Shape((9, 9), 20)).bounds[0]) == 2 * (20**2 + 20)
    assert len(GMM(Shape((9, 9), 242)).bounds[0]) == 2 * 242 * 5


@pytest.mark.parametrize("columns", [5, 30])
def test_gmm_fits_the_gaussians_of_a_start(columns, rng):
    shape = Shape((3000, 2000), columns)
    y = shape.labels()
    factor = rng.standard_normal((5000, 1)) * rng.choice([-1, 1], columns)
    X = 100 * (factor + rng.standard_normal((5000, columns)) + y[:, None])
    method = GMM(shape)
    fitted, _ = method.decode(method.encode(Dataset(X, y), rng))
    assert np.corrcoef(fitted.T, y) == pytest.approx(np.corrcoef(X.T, y), abs=0.1)


def test_gmm_with_cmaes_improves_on_the_widest_tables():
    target = {"nr_inst": 40, "nr_attr": 242, "cor.mean": 0.3}
    evolved, drawn = (ndse.generate(target, method="gmm", optimizer=name, budget=300) for name in ("cmaes", "random"))
    assert evolved.X.shape == (40, 242) and evolved.error < drawn.error
