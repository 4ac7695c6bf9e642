"""Small files in each layout that a page takes, for a user to fill in."""

from collections.abc import Callable

type Templates = dict[str, bytes]

_WAYPOINTS = """name,latitude,longitude
ALPHA,50.5,6.25
BRAVO,48.75,9.5
"""
_AIRWAYS = """from,to,airway,lowest,highest,one way
ALPHA,BRAVO,UN1,245,460,no
"""
_AREAS = """{"type": "FeatureCollection", "features": [{
  "type": "Feature",
  "properties": {"name": "Range", "lower_fl": 0, "upper_fl": 400},
  "geometry": {"type": "Polygon", "coordinates": [[[8, 48], [9, 48], [9, 49], [8, 48]]]}
}]}
"""
_RUNWAYS = """\
airport_ident,length_ft,width_ft,surface,closed,le_ident,le_heading_degT,he_ident,he_heading_degT
LSZH,12139,197,CON,0,16,155.5,34,335.5
LSZH,10827,197,CON,0,14,137.5,32,317.5
"""
_REPORTS = """LIMC 151420Z 27012KT 9999 BKN030 24/15 Q1014
TAF LIMC 151100Z 1512/1618 27010KT 9999 SCT040
"""
_ARRIVALS = """flight,origin,destination,arrival,duration,cost,buffer,cancelled
AB101,BOS,EWR,2026-07-15 14:05,75,1.5,10,no
AB207,ORD,EWR,2026-07-15 14:10,130,2.25,0,no
CD33,DCA,EWR,2026-07-15 14:20,60,1,15,no
"""
_SCENARIOS = """name,probability,rates
Clears,0.6,18/18/40
Stays,0.4,18/18/18/40
"""
_NEWS = """flight,cost,cancelled,ready
AB101,2.5,no,2026-07-15 14:40
CD33,1,yes,
"""
_PROGRAMME = """flight,delay
AB101,15
CD33,30
"""
_LOG = """time,runways
2026-07-15 10:00,22L|22R
2026-07-15 10:15,4R|4L
"""
_METARS = """time,metar
2026-07-15 09:51,KEWR 150951Z 22008KT 10SM FEW050 22/15 A3001
2026-07-15 10:51,KEWR 151051Z 04011KT 2SM BR OVC006 21/19 A3000
"""
_RATES = """configuration,visual,instrument
22L|22R,40.5,32
4R|4L,38,30.5
"""
_TRACKS = """flight_id,timestamp,latitude,longitude,altitude_ft,typecode
AB123,2026-05-15T06:00:00Z,48.11,16.57,900,A320
AB123,2026-05-15T06:01:00Z,48.09,16.49,3400,A320
"""
_LEVEL = """; Walls are #, the player is @, boxes are $ and goals are dots.
#######
#@ $ .#
#######
"""
_LP = """Minimize
 cost: 3 lorries + 2 vans
Subject To
 load: 5 lorries + 3 vans >= 23
Bounds
 lorries <= 4
General
 lorries vans
End
"""
_DECISIONS = """variable,value
lorries,4
vans,1
"""


def _texts(**files: str) -> Templates:
    """A name's last underscore stands for its dot."""
    return {".".join(name.rsplit("_", 1)): text.encode() for name, text in files.items()}


def _project() -> Templates:
    from core.scheduling.samples import SAMPLES
    from core.scheduling.writer import project_files, setup_columns, task_columns
    from core.workbooks import write_sheets

    staffed = SAMPLES["hangar"].make()
    book = write_sheets({"tasks": task_columns(staffed)} | setup_columns(staffed))
    return project_files(SAMPLES["wing"].make(), "template") | {"shifts-skills-zones.xlsx": book}


def _survey() -> Templates:
    from core.airport.choice.sample import sample_files

    return sample_files()


def _model() -> Templates:
    from runs.reoptimise.inputs import sample

    return {"power-system.json": sample().content} | _texts(model_lp=_LP, own_plan_csv=_DECISIONS)


TEMPLATES: dict[str, Callable[[], Templates]] = {
    "schedule": _project,
    "flight": lambda: _texts(waypoints_csv=_WAYPOINTS, airways_csv=_AIRWAYS, closed_geojson=_AREAS),
    "diversion": lambda: _texts(runways_csv=_RUNWAYS, reports_txt=_REPORTS, closed_geojson=_AREAS),
    "airport": lambda: _texts(
        arrivals_csv=_ARRIVALS,
        scenarios_csv=_SCENARIOS,
        airline_reports_csv=_NEWS,
        own_programme_csv=_PROGRAMME,
        runway_log_csv=_LOG,
        metars_csv=_METARS,
        runway_rates_csv=_RATES,
    ),
    "choice": _survey,
    "trajectory": lambda: _texts(flights_csv=_TRACKS),
    "grid": lambda: _texts(level_xsb=_LEVEL),
    "reoptimise": _model,
}
