"""The Hamming distance to an ensemble, whatever the labels are called."""

import attrs
import numpy as np

from clustevo import Evidence, Objective
from clustevo.kit.arrays import Bools, Floats, Ints
from clustevo.kit.compiled import kernel
from clustevo.kit.matching import agreements
from clustevo.kit.partitions import as_population, compact

_WORD = 64


@attrs.frozen
class Hamming:
    """The weighted mean number of rows that disagree with a member, under the best matching.

    For two clusters this is the cost of von der Gablentz, Köppen and Dimitriadou. Rows that a
    member did not see are left out, and its distance is rescaled to the full length.
    """

    def bind(self, evidence: Evidence) -> Objective:
        ensemble = evidence.need_ensemble("hamming")
        members, n_rows = ensemble.labels, ensemble.n_rows
        n_seen = (members >= 0).sum(axis=1)
        factors = ensemble.shares * n_rows / np.maximum(n_seen, 1)
        two_clusters = members.max() <= 1
        if two_clusters:
            ones, seen = _pack(members == 1), _pack(members >= 0)

        def objective(candidates: Ints) -> Floats:
            population = as_population(candidates, n_rows)
            if two_clusters:
                costs, scratch = np.empty(len(population)), np.empty_like(n_seen)
                if _bit_distances(population, ones, seen, n_seen, factors, scratch, costs):
                    return costs
            disagreements = n_seen - agreements(compact(population), members)
            return np.asarray((disagreements * factors).sum(axis=1))

        return objective


def _pack(bits: Bools) -> Ints:
    """A (words, members) array, so that one word of every member lies side by side."""
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % _WORD)))
    return np.packbits(padded, axis=1, bitorder="little").view("<i8").T.copy()


@kernel
def _popcount(word: int) -> int:
    # LLVM turns this idiom into the processor's own instruction.
    bits = np.uint64(word)
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + ((bits >> np.uint64(2)) & pairs)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@kernel
def _bit_distances(
    population: Ints,
    ones: Ints,
    seen: Ints,
    n_seen: Ints,
    factors: Floats,
    differ: Ints,
    out: Floats,
) -> bool:
    """Fill `out`, or return False on meeting a label other than 0 and 1."""
    n_words, n_members = ones.shape
    for index in range(len(population)):
        for member in range(n_members):
            differ[member] = 0
        for word in range(n_words):
            genes = population[index, word * _WORD : (word + 1) * _WORD]
            bits = labels_met = 0
            for bit in range(len(genes)):
                bits |= genes[bit] << bit
                labels_met |= genes[bit]
            if labels_met & ~1:
                return False
            for member in range(n_members):
                differ[member] += _popcount((bits ^ ones[word, member]) & seen[word, member])
        cost = 0.0
        for member in range(n_members):
            cost += factors[member] * min(differ[member], n_seen[member] - differ[member])
        out[index] = cost
    return True
