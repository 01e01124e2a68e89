"""The chain of fingerings and hand positions through a take, and inference over it."""

from dataclasses import dataclass

import numpy as np

from tabbot.inference.arranging.fingering import features
from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.features import Weights, score
from tabbot.inference.arranging.fingering.groups import NoteGroups

KEPT = 8  # fingerings a group
_SLUR_BONUS = 4.0
_FLOOR = -60.0  # no fingering is so unlikely that the chain breaks
_RESCALED_EVERY = 4  # steps: often enough to stay in range, and it takes as long as a step


@dataclass(frozen=True, slots=True)
class Lattice:
    """A state is one of a group's kept fingerings with the hand in one position."""

    kept: np.ndarray  # (groups, KEPT): candidates
    notes: np.ndarray  # (strings, groups, KEPT): the note on each string, or SILENT
    ease: np.ndarray  # (groups, KEPT): log score; minus infinity where a group has too few
    placing: np.ndarray  # (groups, KEPT, positions): this and the next two are factors
    change: np.ndarray  # (groups - 1, KEPT, KEPT)
    shift: list[np.ndarray]  # (positions, positions) for each change

    def emission(self, string_scores: np.ndarray) -> np.ndarray:
        """Factors of each state, given a log score for each note on each string."""
        total = self.ease + _summed(string_scores, self.notes)
        total = np.maximum(total - total.max(axis=1, keepdims=True), _FLOOR)
        return (np.exp(total) * np.isfinite(self.ease))[..., None] * self.placing

    def forward(self, emission: np.ndarray) -> np.ndarray:
        """Odds of each state, given the groups up to and including its own."""
        return _sweep(emission, self.change.transpose(0, 2, 1), self.shift)

    def backward(self, emission: np.ndarray) -> np.ndarray:
        """The same given its own group and the later ones. A shift costs the same either way."""
        return _sweep(emission[::-1], self.change[::-1], self.shift[::-1])[::-1]

    def string_probabilities(self, states: np.ndarray, notes: int) -> np.ndarray:
        """(notes, strings) from the probabilities of the states."""
        count = len(self.notes)
        cells = (self.notes % (notes + 1)) * count + np.arange(count)[:, None, None]
        shares = np.broadcast_to(np.einsum("gkp->gk", states), cells.shape)
        counts = np.bincount(cells.ravel(), shares.ravel(), (notes + 1) * count)
        return counts.reshape(-1, count)[:-1]

    def best_path(self, emission: np.ndarray) -> np.ndarray:
        """Each group's likeliest fingering, given those chosen before it and all that follows.

        Unlike Viterbi this sums over the hand's positions, which nobody asks for.
        """
        future = self.backward(emission)
        path = [future[0].sum(axis=1).argmax()]
        hand = emission[0, path[0]]
        steps = zip(self.change, self.shift, emission[1:], future[1:], strict=True)
        for change, shift, now, ahead in steps:
            hand = hand.dot(shift)
            hand /= hand[hand.argmax()]  # `max` and `sum` are slower on one row
            path.append((change[path[-1]] * ahead.dot(hand)).argmax())
            hand *= now[path[-1]]
        return np.array(path)


def build_lattice(grouped: NoteGroups, string_scores: np.ndarray, weights: Weights) -> Lattice:
    found = grouped.candidates
    whole, *by_string = features.fingering_features(grouped)
    ease = score(whole, weights) + sum(score(each, weights).sum(axis=0) for each in by_string)
    notes = np.where(found.member == SILENT, SILENT, grouped.members[found.group, found.member])

    ranked = np.lexsort((-ease - _summed(string_scores, notes), found.group))
    counts = np.bincount(found.group)[:, None]
    kept = ranked[counts.cumsum(axis=0) - counts + np.minimum(np.arange(KEPT), counts - 1)]

    change = score(features.change_features(grouped, kept), weights)
    if grouped.slurred.any():
        on_one_string = features.shared_strings(grouped, kept) > 0
        change += _SLUR_BONUS * (grouped.slurred[1:, None, None] & on_one_string)
    shifts = list(np.exp(score(features.shift_features(), weights)))
    return Lattice(
        kept,
        notes[:, kept],
        ease=np.where(np.arange(KEPT) < counts, ease[kept], -np.inf),
        placing=np.exp(score(features.position_features(grouped, kept), weights)),
        change=np.exp(change),
        shift=[shifts[pace] for pace in features.paces(grouped).tolist()],
    )


def state_probabilities(
    forward: np.ndarray, backward: np.ndarray, emission: np.ndarray
) -> np.ndarray:
    joint = forward * np.divide(backward, emission, np.zeros_like(emission), where=emission > 0)
    return joint / joint.sum(axis=(1, 2), keepdims=True)


def _sweep(emission: np.ndarray, changes: np.ndarray, shifts: list[np.ndarray]) -> np.ndarray:
    beliefs = emission.copy()
    last = beliefs[0]
    for step, (belief, change, shift) in enumerate(zip(beliefs[1:], changes, shifts, strict=True)):
        belief *= change.dot(last).dot(shift)
        if not step % _RESCALED_EVERY:
            belief /= belief.sum()
        last = belief
    return beliefs


def _summed(string_scores: np.ndarray, notes: np.ndarray) -> np.ndarray:
    """The total score of fingerings, from the note on each of their strings."""
    count = len(notes)
    with_silence = np.vstack([string_scores, np.zeros(count)])
    return sum((with_silence[notes[string], string] for string in range(count)), np.zeros(()))
