"""What a planned flight can be saved as, by the file's suffix."""

import json

from core.flight.route_string import route_string
from core.flight.scenario_file import SUFFIX
from explain.flight import exports
from runs.download import Download
from runs.flight.enroute import last_replay
from runs.flight.jobs import briefing_of, plan_json, scenario_path
from runs.store import Run


def _report(run: Run) -> bytes:
    from explain.flight.report import report

    return report(briefing_of(run), last_replay(run))


def _route(run: Run) -> bytes:
    return f"{route_string(briefing_of(run).filed.plan)}\n".encode()


DOWNLOADS = {
    ".csv": Download(
        "Navigation log (CSV)", "text/csv", lambda run: exports.log_csv(briefing_of(run))
    ),
    ".geojson": Download(
        "Route (GeoJSON)", "application/geo+json", lambda run: exports.geojson(briefing_of(run))
    ),
    ".txt": Download("ICAO route", "text/plain", _route),
    ".json": Download(
        "Data (JSON)", "application/json", lambda run: json.dumps(plan_json(run)).encode()
    ),
    ".html": Download("Report (HTML)", "text/html", _report),
    SUFFIX: Download("Scenario", "application/zip", lambda run: scenario_path(run).read_bytes()),
}
