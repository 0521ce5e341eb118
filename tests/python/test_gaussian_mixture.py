"""`GaussianMixture` against scikit-learn and SciPy."""

import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal
from sklearn import mixture
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sfumato import GaussianMixture, _core

CENTRES = np.array([[0.0, 0.0], [9.0, 2.0], [3.0, 8.0]])
START = {
    "weights_init": [0.2, 0.3, 0.5],
    "means_init": CENTRES + 2,
    "precisions_init": [[[0.5, 0.1], [0.1, 0.25]]] * 3,
}


@pytest.fixture(scope="module")
def points():
    random = np.random.default_rng(0)
    return CENTRES[random.choice(3, 1500, p=[0.5, 0.3, 0.2])] + random.normal(size=(1500, 2)) @ [[1, 0.5], [0, 1]]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("iterations", [1, 10])
def test_same_steps_as_scikit_learn(points, iterations):
    ours = GaussianMixture(3, max_iter=iterations, tol=0, **START).fit(points)
    theirs = mixture.GaussianMixture(3, max_iter=iterations, tol=0, reg_covar=0, **START).fit(points)
    for name in ("weights_", "means_", "covariances_", "precisions_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-4)
    for name in ("score", "bic", "aic"):
        assert getattr(ours, name)(points) == pytest.approx(getattr(theirs, name)(points), rel=1e-5)
    assert (ours.n_iter_, ours.converged_, ours.n_features_in_) == (iterations, False, 2)
    assert ours.lower_bound_ == pytest.approx(theirs.score(points), rel=1e-5)


def test_predictions_follow_the_density(points):
    model = GaussianMixture(3).fit(points[:1000])
    held_out = points[1000:]
    parts = zip(model.weights_, model.means_, model.covariances_, strict=True)
    joint = np.transpose([np.log(w) + multivariate_normal(mean, cov).logpdf(held_out) for w, mean, cov in parts])
    assert_allclose(model.score_samples(held_out), logsumexp(joint, axis=1), atol=1e-4)
    assert_allclose(model.predict_proba(held_out), softmax(joint, axis=1), atol=1e-4)
    assert_array_equal(model.predict(held_out), joint.argmax(axis=1))
    assert model.score(held_out[:1]) == pytest.approx(logsumexp(joint[0]), abs=1e-4)


def test_finds_the_clusters(points):
    model = GaussianMixture(3, random_state=4)
    labels = model.fit_predict(points)
    order = np.argsort(-model.weights_)
    assert model.converged_
    assert_allclose(model.means_[order], CENTRES, atol=0.2)
    assert_allclose(np.bincount(labels)[order] / len(points), [0.5, 0.3, 0.2], atol=0.03)


def test_part_of_a_start(points):
    seeded = GaussianMixture(3, max_iter=0).fit(points)
    model = GaussianMixture(3, max_iter=0, means_init=CENTRES).fit(points)
    assert_allclose(model.means_, CENTRES, atol=1e-9)
    assert_allclose(model.covariances_, seeded.covariances_)


def test_random_state_picks_the_start(points):
    first, again, other = (GaussianMixture(8, max_iter=0, random_state=seed).fit(points).means_ for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_min_variance_is_a_floor():
    line = np.outer([-1, 1], [3, 4])
    assert_allclose(np.linalg.eigvalsh(GaussianMixture(min_variance=2).fit(line).covariances_), [[2, 25]], rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.uint8, ">i2", np.float16, np.float32])
def test_values_count_as_they_are(points, dtype):
    whole = np.round(10 * points + 60)
    model = GaussianMixture().fit(np.asfortranarray(whole, dtype))
    assert_allclose(model.means_[0], whole.mean(axis=0), rtol=1e-5)
    assert_allclose(model.covariances_[0], np.cov(whole.T, bias=True), rtol=1e-4)
    assert model.predict_proba(whole).shape == (len(whole), 1)


def test_pipelines_and_searches(points):
    pipeline = make_pipeline(StandardScaler(), GaussianMixture())
    search = GridSearchCV(pipeline, {"gaussianmixture__n_components": [1, 2, 3]}, cv=3, error_score="raise").fit(points)
    assert search.best_params_ == {"gaussianmixture__n_components": 3}
    assert set(search.predict(CENTRES)) == {0, 1, 2}


def test_clone_pickle_and_repr(points):
    model = GaussianMixture(3, tol=0.01).fit(points)
    assert clone(model).get_params() == model.get_params()
    assert not hasattr(clone(model), "means_")
    twin = pickle.loads(pickle.dumps(model))
    assert_array_equal(twin.predict_proba(points), model.predict_proba(points))
    assert repr(model) == repr(twin) == "GaussianMixture(n_components=3, tol=0.01)"


def test_progress_can_cancel(points):
    model = GaussianMixture(3, tol=0).fit(points, progress=lambda progress: progress.iteration < 4)
    assert (model.n_iter_, model.converged_, model.summary_.stop_reason) == (4, False, "cancelled")


def test_every_option_has_a_keyword():
    assert GaussianMixture(threads=1, random_state=1)._options().keys() == _core.mixture_options.keys()
    assert len(inspect.signature(GaussianMixture).parameters) == len(_core.mixture_options) + len(START)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_components", 0),
        ("n_components", [3]),
        ("max_iter", 1.5),
        ("tol", -1),
        ("min_variance", 0),
        ("threads", -1),
        ("random_state", "seven"),
        ("weights_init", [0.5, 0.5]),
        ("weights_init", [-1, 1, 1]),
        ("means_init", CENTRES.T),
        ("means_init", CENTRES * np.nan),
        ("precisions_init", np.zeros((3, 2, 2))),
        ("precisions_init", [-np.eye(2)] * 3),
        ("no_such_parameter", 1),
    ],
)
def test_bad_parameter_is_named(points, name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        GaussianMixture(3).set_params(**{name: value}).fit(points)


@pytest.mark.parametrize(
    "bad", [[1, 2], np.ones((0, 2)), np.ones((3, 0)), np.ones((3, 600)), [[1, np.nan]], "ab", None]
)
def test_bad_points_are_named(points, bad):
    for call in (GaussianMixture().fit, GaussianMixture().fit(points).predict):
        with pytest.raises((TypeError, ValueError), match=r"^X "):
            call(bad)


def test_predict_needs_a_fit(points):
    with pytest.raises(ValueError, match="not fitted"):
        GaussianMixture().predict(points)
