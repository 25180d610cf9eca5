"""Bags of word histograms in which one candidate holds its class's words."""

import numpy as np

from wildact.classifiers.bags import Bag


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def planted(clips, classes=3, candidates=6, words=120, signal=0.5, seed=0):
    """Bags, labels and planted candidates. Every seed shares the same classes and scenes."""
    topics = np.random.default_rng(0).dirichlet(np.full(words, 0.1), classes + 20)
    rng = np.random.default_rng(seed + 1)
    labels = rng.permutation(clips) % classes
    truth = rng.integers(candidates, size=clips)
    bags = []
    for label, row in zip(labels, truth, strict=True):
        rates = rng.dirichlet(np.ones(3), candidates) @ topics[classes + rng.choice(20, 3)]
        rates[row] += signal * (topics[label] - rates[row])
        counts = rng.poisson(100 * rates)
        whole, regions = unit(np.sqrt(counts.sum(axis=0))), unit(np.sqrt(counts))
        bags.append(Bag(whole, regions, np.zeros(candidates, np.float32)))
    return bags, labels, truth
