"""Each loss against values worked out by hand."""

from math import log

import numpy as np
import pytest

from tabbot.inference.hearing import heads
from tabbot.training.networks.multitask import losses, targets
from tabbot.training.networks.multitask.targets import UNKNOWN

NEVER = -40.0  # a logit that costs nothing where the answer is no


def note_loss(wanted, **logits):
    """Of one cell. Outputs that are not given say no."""
    output = np.full(heads.NOTE_CHANNELS, NEVER, np.float32)
    output[heads.BEND], output[heads.STRING] = 0, 0
    for name, value in logits.items():
        output[getattr(heads, name.upper())] = value
    return float(losses.note_loss(np.uint8([[[wanted]]]), output[None, None, None]))


def test_a_false_note_costs_its_cross_entropy_unless_the_note_is_unknown():
    assert note_loss([0, 0, 0, 0]) == pytest.approx(0, abs=1e-6)
    assert note_loss([0, 0, 0, 0], onset=0) == pytest.approx(64 * log(2))
    assert note_loss([0, 0, 0, 0], sounding=log(3)) == pytest.approx(7.3 * log(4))
    unknown = [0, 0, targets.NOTE_UNKNOWN, 0]
    assert note_loss(unknown, onset=9, sounding=9) == pytest.approx(0, abs=1e-6)


def test_a_string_counts_as_far_as_it_is_trusted():
    trusted = 2 | 31 << targets.STRING_TRUST_SHIFT
    guess = 0.55 * (1 + 6 * 0.004) * log(6) / 2  # smoothed, over one cell and the spare one
    assert note_loss([0, trusted, 0, 0], sounding=40) == pytest.approx(guess)
    assert note_loss([0, 2, 0, 0], sounding=40) == pytest.approx(0, abs=1e-6)
    right, wrong = (
        note_loss([0, trusted, 0, 0], sounding=40, string=3 * row) for row in np.eye(6)[1:3]
    )
    assert wrong - right == pytest.approx(0.55 * 3 / 2, rel=1e-4)


def test_a_missed_bend_or_mark_has_its_price():
    bend = [0, 2, 0, 2 * targets.BEND_STEPS]
    assert note_loss(bend, sounding=40) == pytest.approx(4.09**0.5 - 0.3)
    assert note_loss(bend, sounding=40, bend=2) == pytest.approx(0, abs=1e-6)
    muted = [0, 2, 1 << heads.MARKS.index("palm_mute"), 0]
    assert note_loss(muted, sounding=40) == pytest.approx(0.5 * 40 / 2)


def test_unknown_events_and_classes_cost_nothing():
    logits = np.zeros((1, 1, 3), np.float32)
    events = np.float32([[[1, 0, UNKNOWN]]])
    assert float(losses.event_loss(events, logits)) == pytest.approx(1.2 * log(2) / 3)
    chances = np.log(np.float32([[[0.5, 0.25, 0.25]] * 2]))
    assert float(losses.class_loss(np.int16([[1, UNKNOWN]]), chances)) == pytest.approx(log(4) / 2)


def test_a_source_is_judged_only_where_something_sounds():
    packed = np.uint8([[[0b0010, 0]]])
    logits = np.float32([[[[NEVER, 0, NEVER, NEVER], [9, 9, 9, 9]]]])
    weight = 0.06**-0.5
    assert float(losses.source_loss(packed, logits)) == pytest.approx(
        log(2) * weight / (weight + 1)
    )
