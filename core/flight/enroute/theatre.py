"""All that is prepared before a flight leaves, from the known scenarios alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter
from scipy.special import ndtr

from core.arrays import Floats
from core.flight.diversion.airfields import Airfields, world
from core.flight.diversion.emergency import Emergency, Rules
from core.flight.diversion.escape import Winds
from core.flight.diversion.judge import Judge, Surroundings
from core.flight.diversion.landing import NO_REPORTS, Reports
from core.flight.diversion.routes import Hazard
from core.flight.enroute.airspace import Airspace
from core.flight.enroute.legs import Legs
from core.flight.enroute.nowcast import Nowcast
from core.flight.enroute.radar import Radar
from core.flight.model import Model, array
from core.flight.result import Assessed

KNOWN, FUTURES = 40, 32
_LIKELY = 0.9  # of the known scenarios' delays are allowed for, until the real one is known
_CELL_M = 20_000  # how far storms in a sampled future hang together


@dataclass(frozen=True)
class Landings:
    """Where and when the operator lets the aircraft land. By default, on the world's runways."""

    rules: Rules = Rules()
    fields: Airfields | None = None
    reports: Reports = NO_REPORTS

    def judge(self, model: Model, emergency: Emergency, storms: Hazard | None = None) -> Judge:
        winds = Winds.of(model.ensemble.known[:KNOWN], model.ensemble.mean)
        around = Surroundings(self.fields or world(), winds, self.reports, storms)
        return Judge(model.aircraft, emergency, around, model.flight.loading.bias)


class Theatre:
    def __init__(self, model: Model, filed: Assessed, seed: int = 0) -> None:
        self.model, self.filed, self.seed = model, filed, seed
        self.known, storms = model.ensemble.known[:KNOWN], model.around.weather.storms
        self.airspace = Airspace(model.flight, model.around, filed)
        self.legs = Legs(model, filed, self.airspace, self.known)
        self.radar = Radar(self.airspace, storms)
        rng = np.random.default_rng(seed)
        self.nowcast = Nowcast(self.radar, self.airspace, self.known, rng) if storms else None
        self.closed = self.airspace.inside(model.around.closed)
        self.closed[self.airspace.filed] = False  # it has passed the checker
        self.likely_delay_s = float(np.quantile(array(model.ensemble.known.holding_s), _LIKELY))
        self.minute_kg = filed.fuel.trip / filed.minutes + model.flight.cost_index

    def cost_kg(self, fuel_kg: ArrayLike, seconds: ArrayLike) -> Floats:
        return np.asarray(np.multiply(self.model.flight.cost_index / 60, seconds) + fuel_kg)

    @cached_property
    def dice(self) -> np.typing.NDArray[np.uint8]:
        """By pixel and future: a future has storms where its die is under their chance.

        Futures come in opposite pairs, which cancels much of their luck.
        """
        noise = np.random.default_rng(self.seed).standard_normal(
            (*self.radar.shape, FUTURES // 2), np.float32
        )
        smooth = gaussian_filter(noise, _CELL_M / self.radar.pixel_m, mode="wrap", axes=(0, 1))
        dice = (ndtr(smooth / smooth.std()) * 256).clip(0, 255).astype(np.uint8)
        return np.concatenate([dice, 255 - dice], axis=2).reshape(-1, FUTURES)
