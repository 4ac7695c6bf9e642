"""What can be asked of the trajectory jobs."""

import re
from typing import Literal

from core.devices import Device
from core.errors import InputError, quoted
from core.trajectories.records import BLEND, IMITATIONS
from runs.job import Settings, automatic, setting

_END = "Only for files with several city pairs: an airport's code, or latitude,longitude."


class LearnSettings(Settings):
    train: str = setting(
        "",
        "Policies to train",
        f"Any of {', '.join(IMITATIONS)}. They take a minute or two a route.",
        max_length=200,
    )
    origin: str = setting("", "Origin", _END, max_length=60)
    destination: str = setting("", "Destination", _END, max_length=60)
    routes: int | None = automatic("Most routes", "The number of clusters.", ge=1, le=8)
    ignore: str = setting(
        "",
        "Columns to ignore",
        "Those that are not known at take-off, with semicolons between.",
        max_length=2000,
    )
    altitude_unit: Literal["heading", "feet", "metres"] = setting(
        "heading", "Altitude unit", "For a plain table whose heading does not say."
    )
    effort: float = setting(1, "Training effort", "Multiplies the rounds.", gt=0, le=20)
    device: Device = setting("auto", "Device", "Where policies train.")
    seed: int = setting(0, "Seed", "For the training of policies.", ge=0, lt=2**32)

    def imitations(self) -> list[str]:
        names = list(dict.fromkeys(re.findall(r"[^\s,;]+", self.train.lower())))
        for name in names:
            if name not in IMITATIONS:
                raise InputError(
                    f"There is no policy {quoted(name)}. Train any of {', '.join(IMITATIONS)}."
                )
        return names


class _Covering(Settings):
    coverage: float = setting(
        0.9, "Coverage", "The share of arrivals that the interval should hold.", ge=0.5, le=0.98
    )


class PredictSettings(_Covering):
    flight: str = setting(
        "", "Flight", "One of the flights to predict, or a past flight.", max_length=500
    )
    flown_percent: float | None = setting(
        None,
        "Flown, %",
        "How much of a past flight is known. By default, it has not left.",
        ge=0,
        le=95,
    )
    landing: str = setting(
        "", "Landing direction", "If you know it: a runway as 32L, or as north-west.", max_length=40
    )
    route: int | None = setting(None, "Route", "Its number, if you know it.", ge=1, le=8)
    method: str = setting(
        BLEND,
        "Predictor",
        "blend, resembling, mean, route-mean, nearest, same-plan, or a trained policy.",
        max_length=40,
    )


class TestSettings(_Covering):
    rolling: bool = setting(
        False, "Keep learning", "Each flight also knows the tested ones that landed before it left."
    )
    told_landing: bool = setting(
        False, "Know the landing direction", "Each flight is told which way it will land."
    )
