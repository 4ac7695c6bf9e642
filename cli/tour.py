"""`whyplan tour`: the app's tour, in words or as one offline report."""

from pathlib import Path

from cli.saving import check_export, save
from cli.terminal import say
from core.errors import MachineError
from explain.panels import Panel, as_report
from explain.wording import CAUTION
from runs.tour.ahead import forget, prepare, told
from runs.tour.stories import STORIES


def tell(to: Path | None, again: bool, overwrite: bool) -> None:
    check_export(to, [".html"], overwrite)
    panels = [Panel("Six stories", [f"All data are generated. {CAUTION}"])]
    for name, story in STORIES.items():
        if again:
            forget(name)
        prepare(name)
        if (found := told(name)).run is None:
            raise MachineError(f"{story.title}: {found.failure}")
        say(f"{story.title}:", *(f"{each.question} {each.sentence}" for each in found.steps), "")
        panels += [
            Panel(story.title, [story.about, *(found.card.panel().lines if found.card else ())])
        ]
        panels += [panel for step in found.steps for panel in step.panels()]
    if to:
        save({to: as_report("A tour of whyplan", panels)}, overwrite)
