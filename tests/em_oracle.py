"""Offline EM in plain NumPy."""

import numpy as np


def normalized(table):
    table = np.maximum(table, 0)
    return table / np.maximum(table.sum(axis=1, keepdims=True), 1e-300)


def one_pass(X, phi, n_inner, phi_addition=None, theta_addition=None, blocks=(slice(None),)):
    def ratios(theta):
        p = theta @ phi
        return np.divide(X, p, out=np.zeros_like(p), where=p > 1e-16)

    theta = np.full((len(X), len(phi)), 1 / len(phi))
    for _ in range(n_inner):
        counts = theta * (ratios(theta) @ phi.T)
        theta = normalized(counts + (theta_addition(counts) if theta_addition else 0))
    counts = phi * (theta.T @ ratios(theta))
    regularized = counts + (phi_addition(phi, counts) if phi_addition else 0)
    new_phi = np.empty_like(phi)
    for block in blocks:
        new_phi[:, block] = normalized(regularized[:, block])
    return new_phi, counts
