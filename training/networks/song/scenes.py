"""One training clip: a band, an accompanist, a lone guitar or no harmony, with its targets."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from tabbot.inference.hearing.heads import CHORD_STRIDE, CHORDS
from tabbot.inference.hearing.song_heads import PLAYERS
from tabbot.inference.music.constants import FRAME_RATE, HOP, SAMPLE_RATE
from tabbot.training.synthesis.bands import Band, Role, Stem, players
from tabbot.training.synthesis.bands.guitarists import any_guitarist
from tabbot.training.synthesis.bands.instruments import Orchestra
from tabbot.training.synthesis.bands.lead_sheet import lead_sheet_of, write_lead_sheet
from tabbot.training.synthesis.bands.mixing import mix
from tabbot.training.synthesis.chance import Rng, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.corpus import Kind
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import accompaniment, effects, voice
from tabbot.training.synthesis.rendering.filters import gain_of
from tabbot.training.synthesis.rendering.sampled import excerpt

FRAMES = 704
STEPS = FRAMES // CHORD_STRIDE
SAMPLES = FRAMES * HOP
SECONDS = SAMPLES / SAMPLE_RATE
UNKNOWN = -1  # a target that is not taught

_CHORD_NUMBERS = {chord: number for number, chord in enumerate(CHORDS)}
_STEP_TIMES = np.arange(STEPS) * CHORD_STRIDE / FRAME_RATE
_SILENT = 1e-3  # of a stem's greatest power


@dataclass(frozen=True, slots=True)
class Scene:
    piece: Piece  # its `chords` and beats are the truth
    harmony: list[Stem]  # there are chords only while one of these sounds
    others: list[Stem]
    noise: np.ndarray | None = None  # belongs to no player
    beats_known: bool = True
    chords_known: bool = True


def make_clip(orchestra: Orchestra, rng: Rng) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    band = Band(orchestra, write_lead_sheet(rng, SECONDS), SAMPLES, rng.normal(0, 9), rng, 0.06)
    scene = pick_weighted(rng, _STAGES)(band)
    extra = [] if scene.noise is None else [Stem(Role.KEYS, scene.noise)]
    audio = mix(scene.harmony + scene.others + extra, orchestra.corpus, rng)
    heard = np.ones(STEPS, bool)
    if rng.random() < 0.3:  # files start and stop anywhere, and serving pads them with silence
        first = pick(rng, (2, int(rng.integers(STEPS // 4))))
        heard[:first] = heard[pick(rng, (STEPS, int(rng.integers(first + 12, STEPS)))) :] = False
        audio *= heard.repeat(CHORD_STRIDE * HOP)
    gain = gain_of(pick(rng, (0, 0, rng.uniform(-14, 3))))
    return audio * np.float32(gain), _targets(scene, heard)


def whole_band(band: Band) -> Scene:
    rng = band.rng
    comping = {Band.guitar: 10, Band.keys: 9, Band.choir: 0.7}
    harmony = [pick_weighted(rng, comping)(band) for _ in range(pick(rng, (1, 1, 1, 2, 2, 3)))]
    return _with_rhythm_section(band, band.sheet.as_piece(), harmony)


def heavy_band(band: Band) -> Scene:
    """Power chords or a riff. Chords have thirds only if somebody else plays them."""
    heavy = replace(band, sheet=band.sheet.in_power_chords())
    riff = players.riff(band.sheet, band.rng) if band.rng.random() < 0.3 else None
    harmony = [
        _wall_of_guitars(heavy, riff) if band.rng.random() < 0.6 else heavy.guitar(riff=riff)
    ]
    if not riff and band.rng.random() < 0.2:
        roots = tuple(replace(chord, bass=None) for chord in band.sheet.chords)
        heavy = replace(band, sheet=replace(band.sheet, chords=roots))
        harmony.append(pick(band.rng, (heavy.keys, heavy.guitar))())
    return _with_rhythm_section(heavy, heavy.sheet.as_piece(), harmony, riff)


def _wall_of_guitars(band: Band, riff: list[players.Event] | None) -> Stem:
    """High gain gives every note a major third among its partials, which makes no major chord."""
    band, rng = replace(band, captured_amps=0.3), band.rng
    takes = (band.guitar(riff=riff).samples for _ in range(pick(rng, (1, 2))))
    driven = [effects.amplifier(take, rng, log_uniform(rng, 2, 30)) for take in takes]
    return Stem(Role.GUITAR, np.sum([effects.at_unit_level(take) for take in driven], axis=0))


def _lead_guitarist(band: Band) -> Scene:
    """Unlabelled playing or a solo, over a bass and drums or alone."""
    rng, corpus = band.rng, band.orchestra.corpus
    playing = corpus.sound(Kind.PLAYING, rng) if rng.random() < 0.6 else None
    sound = excerpt(playing, SAMPLES, rng) if playing else band.lead_guitar().samples
    guitar = Stem(Role.GUITAR, band.amplified(sound) if rng.random() < 0.6 else sound)
    if playing and rng.random() < 0.6:  # so that a lone player, however driven, has no company
        return Scene(Piece(), [], [guitar], beats_known=False, chords_known=False)
    return Scene(band.sheet.as_piece(), [], [guitar, band.bass(), band.drums()], chords_known=False)


def _with_rhythm_section(
    band: Band, piece: Piece, harmony: list[Stem], riff: list[players.Event] | None = None
) -> Scene:
    rng = band.rng
    harmony += [band.bass(riff)] if rng.random() < 0.88 else []
    chances = {band.drums: 0.87, band.singer: 0.5, band.soloist: 0.4, band.lead_guitar: 0.12}
    others = [play() for play, chance in chances.items() if rng.random() < chance]
    harmony, others = (
        [band.resting(stem) if rng.random() < 0.13 else stem for stem in stems]
        for stems in (harmony, others)
    )
    return Scene(piece, harmony, others)


def _accompanist(band: Band) -> Scene:
    rng = band.rng
    stem = pick(rng, (band.keys, band.keys, band.guitar))(alone=True)
    chances = {band.singer: 0.4, band.soloist: 0.25}
    others = [play() for play, chance in chances.items() if rng.random() < chance]
    return Scene(band.sheet.as_piece(), [stem], others)


def _guitarist(band: Band) -> Scene:
    """A recorded or closely rendered guitar, alone or in company."""
    rng, corpus = band.rng, band.orchestra.corpus
    piece, sound = any_guitarist(corpus, SAMPLES, rng)
    guitar = Stem(Role.GUITAR, band.amplified(sound) if rng.random() < 0.45 else sound)
    sheet = lead_sheet_of(piece)
    if sheet is None or rng.random() < 0.55:
        others = [band.singer()] if rng.random() < 0.25 else []
        return Scene(piece, [guitar], others)
    band = replace(band, sheet=sheet, cents=0)
    harmony = [guitar] if piece.chords else [guitar, pick(rng, (band.keys, band.guitar))()]
    return _with_rhythm_section(band, replace(piece, chords=piece.chords or piece.harmony), harmony)


def _no_harmony(band: Band) -> Scene:
    rng, corpus, piece = band.rng, band.orchestra.corpus, band.sheet.as_piece()
    noises = (voice.talking, voice.talking, accompaniment.everyday_noise, accompaniment.hum_or_hiss)
    noise = pick(rng, noises)(piece, SAMPLES, rng, corpus)
    draw = rng.random()
    if draw < 0.25:
        return Scene(Piece(), [], [], noise)
    if draw < 0.55:
        return Scene(Piece(), [], [band.singer()], noise if rng.random() < 0.15 else None)
    if draw < 0.72:
        lone = pick(rng, (band.soloist, band.soloist, band.bass))()
        return Scene(Piece(), [], [lone], beats_known=False)
    others = [band.singer()] if rng.random() < 0.3 else []
    if draw < 0.85:
        loop = Stem(Role.DRUMS, accompaniment.drum_loop(piece, SAMPLES, rng, corpus))
        return Scene(Piece(), [], [loop, *others], beats_known=False)
    return Scene(piece, [], [band.drums(), *others])


_STAGES = {
    whole_band: 38, heavy_band: 18, _accompanist: 13, _guitarist: 16, _lead_guitarist: 8,
    _no_harmony: 7,
}  # fmt: skip


def _targets(scene: Scene, heard: np.ndarray) -> dict[str, np.ndarray]:
    stems = scene.harmony + scene.others
    chords, bass = np.zeros(STEPS, np.float32), np.full(STEPS, UNKNOWN, np.float32)
    harmonic = _sounding(scene.harmony, 11) & heard
    for span in scene.piece.chords:
        inside = harmonic & (span.start <= _STEP_TIMES) & (span.end > _STEP_TIMES)
        if chord := span.chord:
            chords[inside] = _CHORD_NUMBERS.get(replace(chord, bass=None), UNKNOWN)
            bass[inside] = chord.root if chord.bass is None else chord.bass
    pulses = np.column_stack([_bumps(scene.piece.beats), _bumps(scene.piece.downbeats)])
    pulses *= (_sounding(stems, 21) & heard).repeat(CHORD_STRIDE)[:, None]
    playing = [_sounding([s for s in stems if s.role == name], 7) & heard for name in PLAYERS]
    return {
        "events": pulses if scene.beats_known else np.full_like(pulses, UNKNOWN),
        "chords": chords if scene.chords_known else np.full_like(chords, UNKNOWN),
        "bass": bass,
        "players": np.column_stack(playing).astype(np.float32),
    }


def _sounding(stems: list[Stem], steps: int) -> np.ndarray:
    """Whether any of the stems is heard within a window of so many steps."""
    sounding = np.zeros(STEPS, bool)
    for stem in stems:
        blocks = stem.samples.reshape(STEPS, -1)
        power = np.einsum("ij,ij->i", blocks, blocks)
        sounding |= maximum_filter1d(power, steps) > _SILENT * power.max()
    return sounding


def _bumps(times: list[float]) -> np.ndarray:
    distances = np.arange(FRAMES)[:, None] - np.array(times) * FRAME_RATE
    return np.exp(-0.5 * (distances / 1.1) ** 2).max(axis=1, initial=0).astype(np.float32)
