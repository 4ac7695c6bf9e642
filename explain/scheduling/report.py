"""The report on a plan, for sending on."""

from core.scheduling.project import Project
from core.scheduling.result import Result
from explain.document import Document
from explain.panels import add_panels
from explain.scheduling import charts, cost_words, task_words, words
from explain.scheduling.card import card
from explain.scheduling.costs import Costs
from explain.scheduling.exports import plan_columns
from explain.scheduling.gantt import busiest_resources, chain_marks, gantt
from explain.scheduling.overviews import breakdown, worker_view
from explain.scheduling.plan import Plan
from explain.scheduling.promise_words import list_table
from explain.scheduling.reasons import last_task, reasons_for
from explain.scheduling.staffing import mode_name


def report(project: Project, result: Result, costs: Costs | None) -> bytes:
    plan, page = Plan.of(project, result), Document(project.name)
    page.text(words.headline(project, result), *words.remarks(plan, result), *project.notes)
    add_panels(page, [card(plan, result).panel()])
    loads = busiest_resources(plan, 8)
    page.heading("The plan")
    if result.broken:
        page.text(*result.broken)
        page.figure(gantt(plan, resources=loads))
    else:
        reasons = reasons_for(plan, last_task(plan))
        page.figure(gantt(plan, chain_marks(reasons), loads, reasons))
        page.heading("What drives the end")
        page.text(task_words.why(plan, reasons.chain[0]))
        page.table(task_words.chain_table(plan, reasons.chain))
    if any(task.group for task in project.tasks):
        page.heading("By work breakdown")
        page.figure(breakdown(plan))
    if any(plan.crews):
        page.heading("Who does what")
        page.figure(worker_view(plan))
    if result.promise:
        page.heading("The list by which tasks start")
        page.table(list_table(project, result.promise))
    if costs:
        page.heading("What the resources cost")
        page.text(cost_words.split(project, result, costs))
        page.figure(charts.split(project, costs))
        for table in cost_words.tables(plan, costs):
            page.table(table)
    if result.trace:
        page.heading("The search")
        page.figure(charts.progress(project, result))
    page.heading(f"All tasks, in {project.time.unit}s")
    page.table(_tasks(plan, result))
    return page.html()


def _tasks(plan: Plan, result: Result) -> dict[str, list[object]]:
    project = plan.project
    columns: dict[str, list[object]] = {"Task": [task.label for task in project.tasks]}
    for name, cells in plan_columns(plan, result).items():  # dates take the place of numbers
        columns[name.removesuffix("_date").replace("_", " ").capitalize()] = cells
    if any(task.other_modes for task in project.tasks):
        columns["Mode"] = [mode_name(plan, i) for i in range(len(plan.modes))]
    if any(plan.crews):
        columns["Workers"] = [
            ", ".join(project.workers[w].name for w in crew) for crew in plan.crews
        ]
    return columns
