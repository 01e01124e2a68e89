from dataclasses import fields, replace

from tabbot.inference.music.performance import Note, Technique

BENT = Note(1.0, 2.0, 60, 0.9, (0.5, 0.5), frozenset({Technique.BEND}), 2, True, 3, 5)


def test_the_quick_copies_of_a_note_keep_every_other_field():
    assert all(getattr(BENT, field.name) != field.default for field in fields(Note))
    assert BENT.with_evidence(()) == replace(BENT, string_evidence=())
    moved = replace(BENT, string=2, fret=1, offset=1.5)
    assert BENT.fingered(2, 1, 1.5, BENT.techniques) == moved


def test_a_note_fingered_where_it_cannot_bend_loses_the_bend():
    note = BENT.fingered(2, 0, 2.0, frozenset())
    assert (note.bend, note.bend_released) == (0, False)
