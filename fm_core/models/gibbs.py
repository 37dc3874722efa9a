"""Bayesian FM by Gibbs sampling (Rendle, "Factorization Machines with libFM", 2012).

ŷ is linear in any one parameter, so given all the others that parameter has a normal
distribution, from which we draw it. The noise level and each field's L2 penalties are drawn
too, which leaves nothing to tune. Predictions average over the draws.
"""

from math import sqrt
from typing import Any

import numpy as np
from numpy import float32
from scipy.sparse import csr_matrix
from scipy.special import log_ndtr, ndtri_exp

from fm_core.errors import DataError
from fm_core.jit import hot_kernel
from fm_core.limits import check_model_size
from fm_core.models.kernels import Rows
from fm_core.models.model import as_index
from fm_core.models.posterior import Draw, Posterior
from fm_core.models.stopping import OnEpoch, Record
from fm_core.models.trainer import Examples, Settings, blank_model, feature_peaks
from fm_core.simd import dot, mix, prefetch

MOST_DRAWS_KEPT = 200


@hot_kernel
def draw_features(
    theta: np.ndarray,
    prior_mean: np.ndarray,
    precision: np.ndarray,
    noise: np.ndarray,
    columns: Rows,
    trust: np.ndarray,
    error: np.ndarray,
    sums: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Draw theta[i] = (vᵢ, wᵢ) anew for each feature, keeping `error` and `sums` up to date.

    error[r] is ŷ − y, sums[r] is Σ xⱼvⱼ, and trust[r] is 1 / the noise's spread in row r.
    """
    k = sums.shape[1]
    for i in range(len(theta)):
        rows = columns.feature[columns.start[i] : columns.start[i + 1]]
        x, n, v = columns.x[columns.start[i] : columns.start[i + 1]], len(rows), theta[i, :k]
        # Lay this feature's rows side by side: their errors, and ∂ŷ/∂θ for each parameter.
        for a, r in enumerate(rows):
            prefetch(sums, rows[min(a + 8, n - 1)] * k)
            mix(sums[r], 1, sums[r], -x[a], v)
            for f in range(k):
                scratch[f * n + a] = trust[r] * x[a] * sums[r, f]
            scratch[k * n + a], scratch[(k + 1) * n + a] = trust[r] * x[a], trust[r] * error[r]

        errors = scratch[(k + 1) * n : (k + 2) * n]
        for f in range(theta.shape[1]):
            slopes, old = scratch[f * n : (f + 1) * n], theta[i, f]
            evidence = dot(slopes, slopes)
            variance = float32(1) / (evidence + precision[i, f])
            pull = old * evidence - dot(slopes, errors) + prior_mean[i, f] * precision[i, f]
            theta[i, f] = variance * pull + sqrt(variance) * noise[i, f]
            mix(errors, 1, errors, theta[i, f] - old, slopes)

        for a, r in enumerate(rows):
            mix(sums[r], 1, sums[r], x[a], v)
            error[r] = errors[a] / trust[r]


class Sampler:
    def __init__(
        self, settings: Settings, train: Examples, fields: np.ndarray | None, seed: int | None
    ) -> None:
        self.random, self.model = np.random.default_rng(seed), blank_model(settings, train, None)
        model, (n_rows, n_features), k = self.model, train.X.shape, settings.n_factors
        if model.logistic and np.ptp(train.weights()) > 0:
            raise DataError(
                "Gibbs classification takes no sample weights. Repeat the rows instead."
            )
        peaks = feature_peaks(train.X)
        self.seen = peaks > 0
        model.x_scale[self.seen] = peaks[self.seen]
        self.fields = np.zeros(n_features, int) if fields is None else fields
        counted = (self.seen.astype(np.float32), (self.fields, np.arange(n_features)))
        self.members = csr_matrix(counted)  # field × feature

        self.theta = np.zeros((n_features, k + settings.linear_terms), np.float32)
        start = self.random.standard_normal((self.seen.sum(), k))
        self.theta[self.seen, :k] = settings.init_scale * start
        model.weights.V[:, 0] = self.theta[:, :k]

        rows = model.rows(train.X)
        X = csr_matrix((rows.x, train.X.indices, train.X.indptr), train.X.shape)
        by_feature = X.tocsc()
        in_field = X @ self.members.T
        is_one_hot = (in_field.getnnz(axis=0) == n_rows) & (
            self.members @ by_feature.getnnz(axis=0) == n_rows
        )
        self.one_hot = is_one_hot & (in_field.min(axis=0).toarray()[0] == 1)
        # Only a one-hot field's mean can be moved into the other terms; see `centred`.
        self.has_mean = self.one_hot[:, None] & settings.linear_terms
        self.means = np.zeros((len(self.one_hot), self.theta.shape[1]), np.float32)
        self.columns = Rows(
            as_index(by_feature.indptr), as_index(by_feature.indices), by_feature.data
        )
        self.scratch = np.empty((k + 2) * np.diff(by_feature.indptr).max(), np.float32)
        self.sums = np.ascontiguousarray(X @ self.theta[:, :k])
        self.y, self.weight = train.y, (train.weights() / train.weights().mean()).astype(np.float32)
        self.target = np.zeros(n_rows) if model.logistic else train.y
        self.error = ((model.score_rows(rows) - self.target) / model.y_scale).astype(np.float32)

    def sweep(self) -> None:
        """Draw every unknown once. All priors are the weak ones that libFM uses."""
        random, error, weights = self.random, self.error, self.model.weights
        if self.model.logistic:
            self._draw_hidden_scores()
            self.noise_precision = 1.0
        else:
            self.noise_precision = self._precision(len(error), np.sum(self.weight * error**2))

        spread = 1 / np.sqrt(self.noise_precision * len(error))
        shift = np.float32(random.normal(-np.mean(self.weight * error), spread))
        weights.w0[0] += shift
        error += shift

        self._draw_priors()
        noise: Any = random.standard_normal(self.theta.shape, np.float32)
        noise[~self.seen] = 0  # an unseen feature stays at its prior's mean
        trust = np.sqrt(np.float32(self.noise_precision) * self.weight)
        prior = self.means[self.fields], self.precisions[self.fields]
        draw_features(
            self.theta, *prior, noise, self.columns, trust, error, self.sums, self.scratch
        )

    def centred(self) -> Draw:
        """The same FM, with each field's mean moved into the other terms.

        An unseen user, who switches on no feature, then counts as an average user.
        """
        k = self.sums.shape[1]
        theta, mean_v = self.theta - self.means[self.fields], self.means[:, :k]
        others = mean_v.sum(axis=0) - mean_v
        w0 = self.model.weights.w0[0] + self.means[:, k:].sum() + np.sum(mean_v * others) / 2
        w = theta[:, k:].sum(axis=1) + np.einsum("ik,ik->i", theta[:, :k], others[self.fields])
        v_variance = 1 / self.precisions[:, :k]
        w_variance = np.sum(1 / self.precisions[:, k:], 1) + np.sum(v_variance * others**2, 1)
        prior_variance = np.column_stack([v_variance, w_variance])
        return Draw(w0, w, theta[:, None, :k], 1 / self.noise_precision, prior_variance)

    def _draw_priors(self) -> None:
        """Each field has its own mean and its own L2 penalty, for w and for each factor."""
        sizes = np.asarray(self.members.sum(axis=1)) + 1
        squares = self.members @ (self.theta - self.means[self.fields]) ** 2 + self.means**2
        self.precisions = self._precision(sizes, squares).astype(np.float32)
        means = self.random.normal(
            self.members @ self.theta / sizes, (sizes * self.precisions) ** -0.5
        )
        self.means = (means * self.has_mean).astype(np.float32)

    def _precision(self, count: np.ndarray | int, squares: np.ndarray) -> Any:
        """1 / variance, drawn given `count` values whose squares add up to `squares`."""
        return self.random.gamma((1 + count) / 2, 2 / (1 + squares))

    def _draw_hidden_scores(self) -> None:
        """Probit: a row is a 1 if its score plus normal noise is positive. Draw that sum."""
        scores, sign = self.scores(), 2 * self.y - 1
        log_chance = log_ndtr(sign * scores) - self.random.standard_exponential(len(scores))
        self.error[:] = sign * ndtri_exp(log_chance)
        self.target = scores - self.error

    def scores(self) -> np.ndarray:
        return self.target + self.model.y_scale * self.error


def sample(
    settings: Settings,
    train: Examples,
    fields: np.ndarray | None,
    seed: int | None,
    n_sweeps: int,
    validation: Examples | None,
    on_epoch: OnEpoch,
) -> tuple[Posterior, list[Record]]:
    """The first twentieth of the sweeps is burn-in. Of the rest, evenly spaced ones are kept."""
    kept = np.unique(np.linspace(n_sweeps // 20 + 1, n_sweeps, MOST_DRAWS_KEPT).round())
    (n_rows, n_features), width = train.X.shape, settings.n_factors + 2
    check_model_size(
        4 * width * (len(kept) * n_features + 2 * n_rows),
        f"{len(kept)} draws of {n_features:,} features with k={settings.n_factors:,}",
        "Lower n_factors or n_epochs, or use solver='adagrad'.",
    )
    sampler = Sampler(settings, train, fields, seed)
    posterior = Posterior.with_room_for(len(kept), sampler.model, sampler.fields, sampler.one_hot)
    history: list[Record] = []
    total, n_kept = np.zeros(0 if validation is None else len(validation.y)), 0
    for sweep in range(1, n_sweeps + 1):
        sampler.sweep()
        loss = posterior.loss_of(posterior.link(sampler.scores()), train)
        record = {"epoch": sweep, "train_loss": loss}
        posterior.store(n_kept, sampler.centred())
        if validation is not None:  # of the average so far, which is what would predict
            latest = posterior.link(posterior.draw(n_kept).scores(validation.X))
            record["validation_loss"] = posterior.loss_of(
                (total + latest) / (n_kept + 1), validation
            )
            total += latest * (sweep == kept[n_kept])
        n_kept += sweep == kept[n_kept]
        history.append(record)
        if on_epoch:
            on_epoch(record)
    return posterior, history
