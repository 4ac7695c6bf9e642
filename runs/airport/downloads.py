"""What an airport day or a choice model can be saved as, by the file's suffix."""

import json

from core.tables import write_csv
from explain.airport import exports
from runs.airport.choice import study_of
from runs.airport.jobs import briefing_of, day_json, programme_of
from runs.download import Download
from runs.store import Run


def table(run: Run, scenario: int | None = None) -> bytes:
    """Return the departure times of one scenario or of all, or else the runway forecast."""
    if (briefing := briefing_of(run)).forecast and not briefing.result:
        rows = exports.forecast_rows(briefing.forecast)
        return write_csv(list(rows[0]), (list(row.values()) for row in rows))
    day, result = programme_of(run)
    return exports.departures_csv(
        day, result, range(len(day.scenarios)) if scenario is None else [scenario]
    )


def study_json(run: Run) -> dict[str, object]:
    return {"run": run.id} | exports.study_data(study_of(run))


def _report(run: Run) -> bytes:
    from explain.airport import report

    if run.request.domain == "choice":
        return report.study_report(run.request.title, study_of(run))
    return report.report(run.request.title, briefing_of(run))


DOWNLOADS = {
    ".csv": Download("Table (CSV)", "text/csv", table),
    ".json": Download(
        "Data (JSON)", "application/json", lambda run: json.dumps(day_json(run)).encode()
    ),
    ".html": Download("Report (HTML)", "text/html", _report),
}
CHOICE_DOWNLOADS = DOWNLOADS | {
    ".csv": Download("Parameters (CSV)", "text/csv", lambda run: exports.study_csv(study_of(run))),
    ".json": Download(
        "Data (JSON)", "application/json", lambda run: json.dumps(study_json(run)).encode()
    ),
}
