"""Matrix completion that knows its own uncertainty: variational Bayesian factor analysis.

A cell is an offset of its column, plus the column's loadings times the row's factors, plus noise.
The columns' offsets and loadings share a prior whose mean and variance are learned. That switches off
the factors that the data do not need, so no rank is chosen; and a column with few cells is taken to
move as the others do.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_MAX_FACTORS = 8
_MAX_ROUNDS = 200
_SETTLED = 1e-4  # of the cells' standard deviation
_NOISE_PRIOR_CELLS = 6  # a column's noise is drawn towards that of all columns by this many cells
_LEAST_VARIANCE = 1e-6  # keeps constant data from dividing by zero


@dataclass(frozen=True)
class Completion:
    values: Floats  # the matrix, with estimates in its gaps
    row_sum_sd: Floats  # for each row, the uncertainty of the sum of its estimates


def complete(matrix: Floats) -> Completion:
    """Fill the NaNs. Every column needs at least one number."""
    gaps = np.isnan(matrix)
    if not gaps.any():
        return Completion(matrix, np.zeros(len(matrix)))
    centre, scale = np.nanmean(matrix), np.nanstd(matrix) or 1.0
    seen, cells = (~gaps).astype(np.float64), np.where(gaps, 0, (matrix - centre) / scale)
    loadings, noise = _first_guess(cells, seen)
    size = loadings.shape[1]
    loading_covariances = np.zeros((matrix.shape[1], size, size))
    prior_variances = np.ones(size)
    estimates = np.zeros_like(cells)
    for _ in range(_MAX_ROUNDS):
        factors, factor_covariances = _row_factors(cells, seen, loadings, loading_covariances, noise)
        moments = _second_moments(factors, factor_covariances)
        column_moments, products = np.tensordot(seen.T, moments, 1), cells.T @ factors

        precisions = column_moments / noise[:, None, None] + np.diag(1 / prior_variances)
        loading_covariances = np.linalg.inv(precisions).astype(np.float64, copy=False)
        pull = products / noise[:, None] + loadings.mean(axis=0) / prior_variances
        loadings = np.einsum("pij,pj->pi", loading_covariances, pull)
        prior_variances = loadings.var(axis=0) + np.einsum("pii->i", loading_covariances) / len(loadings)

        fitted = (column_moments * _second_moments(loadings, loading_covariances)).sum(axis=(1, 2))
        squares = (cells**2).sum(axis=0) - 2 * (loadings * products).sum(axis=1) + fitted
        pooled = squares.sum() / seen.sum()
        noise = (squares + _NOISE_PRIOR_CELLS * pooled) / (seen.sum(axis=0) + _NOISE_PRIOR_CELLS)
        noise = np.maximum(noise, _LEAST_VARIANCE)

        previous, estimates = estimates, factors @ loadings.T
        if np.sqrt(np.mean((estimates - previous)[gaps] ** 2)) < _SETTLED:
            break
    # A row's factors are shared by its gaps, so their errors add up before they are squared.
    summed = gaps @ loadings
    variances = (
        np.einsum("bi,bij,bj->b", summed, factor_covariances, summed)
        + (np.tensordot(gaps, loading_covariances, 1) * moments).sum(axis=(1, 2))
        + gaps @ noise
    )
    return Completion(np.where(gaps, centre + scale * estimates, matrix), scale * np.sqrt(variances))


def _first_guess(cells: Floats, seen: Floats) -> tuple[Floats, Floats]:
    """Each column's offset followed by its loadings, and its noise, from the principal components."""
    offsets = cells.sum(axis=0) / seen.sum(axis=0)
    rank = max(1, min(_MAX_FACTORS, min(cells.shape) // 3))
    residuals = (cells - offsets) * seen
    _, strengths, directions = np.linalg.svd(residuals, full_matrices=False)
    loadings = directions[:rank].T * strengths[:rank] / np.sqrt(len(cells))
    noise = max(0.1 * (residuals**2).sum() / seen.sum(), _LEAST_VARIANCE)
    return np.column_stack([offsets, loadings]), np.full(len(offsets), noise)


def _row_factors(
    cells: Floats, seen: Floats, loadings: Floats, loading_covariances: Floats, noise: Floats
) -> tuple[Floats, Floats]:
    """Their means and covariances. The first factor is exactly 1: it carries the offsets."""
    moments = np.tensordot(seen / noise, _second_moments(loadings, loading_covariances), 1)
    covariances = np.zeros_like(moments)
    covariances[:, 1:, 1:] = np.linalg.inv(moments[:, 1:, 1:] + np.eye(loadings.shape[1] - 1))
    factors: Floats = np.einsum("bij,bj->bi", covariances, (cells / noise) @ loadings - moments[:, :, 0])
    factors[:, 0] = 1
    return factors, covariances


def _second_moments(means: Floats, covariances: Floats) -> Floats:
    return means[:, :, None] * means[:, None, :] + covariances
