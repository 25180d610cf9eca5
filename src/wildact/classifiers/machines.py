"""One-against-rest machines on a precomputed, centred kernel. Every class weighs the same.

Each returns (N, C) coefficients and (C,) biases: the scores are kernel @ coefficients + biases.
"""

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.probability import balanced_weights

# A class with fewer clips gets weaker scores on new ones. This power of its rarity offsets that.
_RARITY_POWER = 0.25


def hinge_machine(kernel: NDArray, labels: NDArray, c: float) -> tuple[NDArray, NDArray]:
    """The classical SVM."""
    from sklearn import config_context
    from sklearn.svm import SVC

    kernel = np.ascontiguousarray(kernel, np.float64)
    weights = balanced_weights(labels)
    coefficients = np.zeros((len(labels), labels.max() + 1))
    biases = np.zeros(labels.max() + 1)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for label in range(len(biases)):
            machine = SVC(C=c, kernel="precomputed").fit(kernel, labels == label, weights)
            coefficients[machine.support_, label] = machine.dual_coef_[0]
            biases[label] = machine.intercept_[0]
    return coefficients, biases


def squares_machine(kernel: NDArray, labels: NDArray, c: float) -> tuple[NDArray, NDArray]:
    """The least-squares SVM, or kernel ridge regression on ±1: one solve for all classes.

    All classes get the same bias, since fitted ones favour the classes with more clips.
    """
    count = labels.max() + 1
    biases = np.full(count, 2 / count - 1)
    targets = 2 * np.eye(count)[labels] - 1
    system = kernel.astype(np.float64)
    system[np.diag_indices(len(labels))] += 1 / (c * balanced_weights(labels))
    boosts = (len(labels) / count / np.bincount(labels)) ** _RARITY_POWER
    return np.linalg.solve(system, targets - biases) * boosts, biases


MACHINES = {"hinge": hinge_machine, "squares": squares_machine}
