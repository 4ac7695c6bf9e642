"""The ways to save a plan, by the ending of the file's name."""

import json
from datetime import date
from typing import Any

from core.scheduling.msproject_writer import write_msproject
from core.scheduling.writer import setup_columns
from core.tables import write_columns, write_sections
from core.workbooks import write_sheets
from explain.scheduling import compare, exports, words
from explain.scheduling.lists import work_lists
from explain.scheduling.own_workbook import has_workbook, with_dates
from explain.scheduling.plan import Plan
from runs.download import Download
from runs.job import Settings
from runs.scheduling.jobs import COSTS, plan_before, plan_of, problem_of, result_of
from runs.scheduling.starting import original_files
from runs.store import Run

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def plan_json(run: Run) -> dict[str, Any]:
    (project, result), problem = result_of(run), problem_of(run)
    data: dict[str, Any] = {"run": run.id} | exports.plan_data(project, result)
    plan = Plan.of(project, result) if result.answered and not result.own else None
    if problem.on:
        data["what_if"] = {"change": problem.change, "before": problem.on}
        if plan and (before := plan_before(run)):
            data["what_if"]["summary"] = compare.difference(before, plan, "The new plan")
            data["what_if"]["moved"] = compare.moved_tasks(before, plan)
    elif plan and (compared := words.file_dates(plan)):
        data["file_dates"] = {"summary": compared[0], "broken_rules": compared[1]}
    return data


def _workbook(run: Run) -> bytes:
    project, result = plan_of(run)
    return write_sheets({"tasks": exports.plan_table(project, result)} | setup_columns(project))


def _own(run: Run) -> bytes:
    return with_dates(original_files(run), problem_of(run).choices, Plan.of(*plan_of(run)))


def _msproject(run: Run) -> bytes:
    project, result = plan_of(run)
    return write_msproject(project, result.schedule, date.fromtimestamp(run.request.created))


def _report(run: Run) -> bytes:
    from explain.scheduling.report import report

    return report(*plan_of(run), COSTS.result_of(COSTS.question(run, Settings())))


DOWNLOADS = {
    ".xlsx": Download("Workbook (XLSX)", _XLSX, _workbook),
    ".own.xlsx": Download("Your workbook, with dates", _XLSX, _own),
    ".lists.xlsx": Download(
        "Lists by shift and crew",
        _XLSX,
        lambda run: write_sheets(work_lists(Plan.of(*plan_of(run)))),
    ),
    ".xml": Download("MS Project (XML)", "application/xml", _msproject),
    ".csv": Download(
        "Table (CSV)", "text/csv", lambda run: write_columns(exports.plan_table(*plan_of(run)))
    ),
    ".setup.csv": Download(
        "Its resources and calendars (CSV)",
        "text/csv",
        lambda run: write_sections(setup_columns(plan_of(run)[0])),
    ),
    ".json": Download(
        "Data (JSON)", "application/json", lambda run: json.dumps(plan_json(run)).encode()
    ),
    ".html": Download("Report (HTML)", "text/html", _report),
}


def offered(run: Run) -> dict[str, Download]:
    """Leave out those that do not apply to this run."""
    absent = {
        ".own.xlsx": not has_workbook(run.request.inputs.values()),
        ".setup.csv": not setup_columns(problem_of(run).project),
    }
    return {suffix: each for suffix, each in DOWNLOADS.items() if not absent.get(suffix)}
