"""The weather and the news that really come. Only the simulator and the bound may hold them."""

import torch

from core.arrays import Bools, Floats
from core.flight.enroute.nowcast import Outlook
from core.flight.enroute.records import News
from core.flight.enroute.theatre import Theatre
from core.flight.ensemble import Scenarios
from core.flight.model import array
from core.flight.simulator import inside


class Truth:
    """One fresh scenario. Its pictures are issued when they are first asked for."""

    def __init__(self, theatre: Theatre, scenario: Scenarios, news: News = News()) -> None:
        self._theatre, self.news, self.weather = theatre, news, scenario.undelayed()
        self.takeoff_s = float(scenario.departure_s)
        own_s = float(scenario.holding_s)
        self.delay_s = own_s if news.delay_min is None else 60 * news.delay_min
        self.closed: Bools = theatre.closed | theatre.airspace.inside(news.areas)
        self._outlooks: dict[int, Outlook] = {}

    def outlook(self, clock_s: float) -> Outlook | None:
        radar, nowcast = self._theatre.radar, self._theatre.nowcast
        if nowcast and (frame := radar.issued(clock_s)) not in self._outlooks:
            self._outlooks[frame] = nowcast.outlook(radar.pictures(self.weather, frame)[0], frame)
        return self._outlooks[frame] if nowcast else None

    def stormy(self, place: Floats, altitude_m: Floats, clock_s: Floats) -> Floats:
        """Return 1 for each point that is in a storm, and else 0."""
        north, east, height_m, when_s = (
            torch.tensor(each, dtype=torch.float32)
            for each in (place[..., 0], place[..., 1], altitude_m, clock_s)
        )
        return array(inside(self.weather.tops_m(north, east, when_s[..., None]), height_m)[..., 0])
