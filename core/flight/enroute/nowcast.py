"""The chance of storms in each frame to come, from the last picture and the known scenarios.

The picture reweights the scenarios. For each lead, a logistic model joins what they then say to
the picture itself, moved by the storms' usual drift and blurred at several widths. It is fitted on
the known scenarios, each of which is left out of its own reweighting.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter
from scipy.special import expit

from core.arrays import Floats, Ints
from core.flight.enroute.airspace import Airspace
from core.flight.enroute.radar import Radar, Tops
from core.flight.ensemble import Scenarios

_BLOCK = 4  # pixels a side, in which scenarios are compared and averaged
_WIDTHS = 3, 5, 11, 25  # of blurs in turn, in pixels
_TALL_KFT = 10  # above the aircraft: such cells last
_FEATURES = 3 + len(_WIDTHS)
_LEADS, _FARTHEST_S = 8, 3 * 3600
_PICTURES, _ROWS, _POINTS = 100, 60_000, 6000  # fitted on; for each lead; that the rows come from
_DRIFT_S, _FASTEST_MS = 1800, 35
_FAITH = 3.0  # a scenario as far from what is seen as the mean one has e^-3 of the nearest's weight
_RARE = 0.003


def reweighted(distance: Floats) -> Floats:
    """Turn squared distances from what was observed into weights. Infinity leaves one out."""
    finite = distance[np.isfinite(distance)]
    if not len(finite):
        return np.zeros(len(distance))
    weights = np.exp(-_FAITH * (distance - finite.min()) / (finite.mean() - finite.min() + 1e-12))
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Outlook:
    """What one picture gives. `chance` is by frame and pixel, and `seen` by pixel."""

    frame: int
    seen: Floats
    chance: Floats
    weights: Floats


class Nowcast:
    def __init__(
        self, radar: Radar, airspace: Airspace, known: Scenarios, rng: np.random.Generator
    ) -> None:
        self._radar, frames = radar, len(radar.times)
        pictures = np.stack([radar.pictures(known, frame) for frame in range(frames)], axis=1)
        self._cover = np.array([self._blocks(each >= radar.kft) for each in pictures])
        rows, columns = np.indices(radar.shape).reshape(2, -1) // _BLOCK
        self._block = rows * (radar.shape[1] // _BLOCK) + columns
        self._leads = min(frames, _LEADS, 1 + int(_FARTHEST_S / radar.every_s))
        drift = self._drift(pictures >= radar.kft)
        self._shifts = [int(np.round(k * drift) @ [radar.shape[1], 1]) for k in range(self._leads)]
        self._models = self._fitted(pictures, airspace, known, rng)

    def outlook(self, picture: Tops, frame: int) -> Outlook:
        features, cover = self._features(picture), self._blocks(picture >= self._radar.kft)
        weights = reweighted(self._distance(cover, frame))
        chance = np.empty((len(self._radar.times), picture.size), np.float32)
        for lead, prior in enumerate(self._priors(weights, frame)):
            model = self._models[min(lead, self._leads)]
            score = model[-2] * prior + model[-1]
            if lead < self._leads:
                score = score[self._block] + np.roll(model[:-2] @ features, self._shifts[lead])
                chance[frame + lead] = 1 / (1 + np.exp(-score.clip(-30, 30)))
            else:
                chance[frame + lead] = expit(score)[self._block]
        chance[:frame] = chance[frame]
        return Outlook(frame, features[0], chance, weights)

    def _features(self, picture: Tops) -> Floats:
        kft = self._radar.kft
        found = np.empty((_FEATURES, *picture.shape), np.float32)
        found[0] = picture >= kft
        for k, width in enumerate(_WIDTHS):
            uniform_filter(found[k], width, found[k + 1])
        for row, cells in zip(found[-2:], (picture > 0, picture >= kft + _TALL_KFT), strict=True):
            uniform_filter(cells.astype(np.float32), 9, row)
        return np.sqrt(found.clip(min=0, out=found), out=found).reshape(_FEATURES, -1)

    def _blocks(self, stormy: np.typing.NDArray[np.bool_]) -> Floats:
        """Return the smoothed share of the sky, with the blocks along the last axis."""
        counts = stormy.view(np.uint8)
        counts = sum(counts[..., k::_BLOCK, :] for k in range(_BLOCK))  # type: ignore[assignment]
        shares = (
            np.asarray(sum(counts[..., k::_BLOCK] for k in range(_BLOCK)), np.float32) / _BLOCK**2
        )
        smooth = uniform_filter(shares, 3, axes=(-2, -1)).clip(min=0)
        return np.asarray(smooth.reshape(*stormy.shape[:-2], -1))

    def _distance(self, cover: Floats, frame: int) -> Floats:
        return np.asarray(((self._cover[:, frame] - cover) ** 2).sum(1), float)

    def _priors(self, weights: Floats, frame: int) -> Floats:
        """Return the log of the reweighted scenarios' cover, for this frame and those after."""
        cover = np.einsum("s,sfb->fb", weights.astype(np.float32), self._cover[:, frame:])
        return np.asarray(np.log(cover / _RARE + 1))

    def _drift(self, stormy: np.typing.NDArray[np.bool_]) -> Floats:
        """Return the pixels a frame by which pictures best match later ones."""
        radar = self._radar
        lead = max(1, round(_DRIFT_S / radar.every_s))
        if stormy.shape[1] <= lead:
            return np.zeros(2)
        pairs = np.stack([stormy[:, :-lead], stormy[:, lead:]]).reshape(2, -1, *radar.shape)
        early, late = fft.rfft2(pairs[:, :: 1 + pairs.shape[1] // 60].astype(np.float32))
        match = fft.irfft2((late * early.conj()).sum(0), radar.shape)
        offsets = np.stack(
            np.meshgrid(*(fft.fftfreq(n, 1 / n) for n in radar.shape), indexing="ij"), -1
        )
        near = np.hypot(*offsets.T).T * radar.pixel_m <= _FASTEST_MS * lead * radar.every_s
        return np.asarray(offsets[near][match[near].argmax()] / lead)

    def _fitted(
        self, pictures: Tops, airspace: Airspace, known: Scenarios, rng: np.random.Generator
    ) -> Floats:
        """Return a model for each lead, and one without the picture for all later ones.

        They are fitted at the legs' own points, so they learn what the pixels blur.
        """
        radar, (count, frames) = self._radar, pictures.shape[:2]
        points = rng.integers(radar.pixel.size, size=_POINTS)
        pixel, place = radar.pixel.ravel()[points], airspace.step_place.reshape(-1, 2)[points]
        stormy = [
            radar.tops(known, place, frame) >= radar.kft.ravel()[pixel] for frame in range(frames)
        ]
        rows: list[list[Floats]] = [[] for _ in range(self._leads + 1)]
        chosen = rng.permutation(count * frames)[:_PICTURES]
        for scenario, frame in zip(*np.divmod(chosen, frames), strict=True):
            features = self._features(pictures[scenario, frame])
            distance = self._distance(self._cover[scenario, frame], frame)
            distance[scenario] = np.inf
            priors = self._priors(reweighted(distance), frame)
            for model, taken in enumerate(rows):
                if (lead := model if model < self._leads else len(priors) - 1) < len(priors):
                    some: Ints = rng.integers(_POINTS, size=min(_POINTS, _ROWS // len(chosen)))
                    seen = np.zeros((_FEATURES, len(some)), np.float32)
                    if model < self._leads:
                        seen = features[:, (pixel[some] - self._shifts[lead]) % features.shape[1]]
                    rest = priors[lead, self._block[pixel[some]]], np.ones(len(some))
                    taken.append(np.vstack([seen, *rest, stormy[frame + lead][scenario, some]]))
        return np.array(
            [_logistic(taken, lead < self._leads) for lead, taken in enumerate(rows)], np.float32
        )


def _logistic(rows: list[Floats], sees: bool) -> Floats:
    """Fit by Newton's method. Where the scenarios teach nothing, storms stay where they are."""
    usual = np.zeros(_FEATURES + 2)
    usual[[0, 1, -1]] = 7 * sees, 7 * sees, -8
    if not rows:
        return usual
    data, model = np.hstack(rows), usual.copy()
    inputs, stormy = data[:-1], data[-1]

    def loss(tried: Floats) -> float:
        score = tried @ inputs
        return float(
            (np.logaddexp(0, score) - stormy * score).sum() + ((tried - usual) ** 2).sum() / 2
        )

    least = loss(model)
    for _ in range(25):
        chance = expit(model @ inputs)
        curvature = (inputs * (chance * (1 - chance))) @ inputs.T + np.eye(len(model))
        step = np.linalg.solve(curvature, inputs @ (chance - stormy) + model - usual)
        while (found := loss(model - step)) > least + 1e-9:
            step /= 2
        model, least, gain = model - step, found, least - found
        if gain < 0.5:
            break
    return model
