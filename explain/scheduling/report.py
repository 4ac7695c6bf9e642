"""The report on a plan, for sending on."""

from core.scheduling.project import Project
from core.scheduling.result import Result
from explain.document import Document
from explain.scheduling import charts, words
from explain.scheduling.costs import Costs
from explain.scheduling.exports import plan_columns
from explain.scheduling.gantt import busiest_resources, chain_marks, gantt
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import last_task, reasons_for


def report(project: Project, result: Result, costs: Costs | None) -> bytes:
    plan, page = Plan(project, result.starts), Document(project.name)
    page.text(words.headline(project, result), words.baseline(project, result), *project.notes)
    loads = busiest_resources(plan, 8)
    if result.broken:
        page.text(*result.broken)
        page.figure(gantt(plan, resources=loads))
    else:
        reasons = reasons_for(plan, last_task(plan))
        page.figure(gantt(plan, chain_marks(reasons), loads, reasons))
        page.heading("What drives the end")
        page.text(words.why(plan, reasons.chain[0]))
        page.table(words.chain_table(plan, reasons.chain))
    if costs:
        page.heading("What the resources cost")
        page.text(words.split(project, result, costs))
        page.figure(charts.split(project, costs))
        page.table(words.resource_table(plan, costs))
    if result.trace:
        page.heading("The search")
        page.figure(charts.progress(project, result))
    page.heading(f"All tasks, in {project.time.unit}s")
    columns = {n.replace("_", " ").capitalize(): c for n, c in plan_columns(plan, result).items()}
    page.table({"Task": [task.label for task in project.tasks]} | columns)
    return page.html()
