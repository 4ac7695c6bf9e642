"""Why a replayed execution started this task at this moment, and not that one."""

from core.scheduling.execution.records import Candidate, Decision, Lack, Ready, Replay
from core.scheduling.project import Project
from explain.scheduling.promise_words import POLICIES, span, when
from explain.scheduling.risk import miss_words
from explain.wording import capitalised, counted, listed

_CLEAR = 2  # standard errors
_RULES = {
    "fixed_order": "it is next in the plan's order",
    "plan_order": "it starts first in the plan",
    "tuned": "it is next on the tuned list",
    "resolve": "it is next in the plan that was just solved on mean durations",
    "network": "it is next in the network's plan for the remaining work",
}


class Story:
    """A replay, told in the project's names and units."""

    def __init__(self, project: Project, replay: Replay) -> None:
        self.project, self.replay = project, replay

    def label(self, task: int) -> str:
        return self.project.tasks[task].label

    def decision_on(self, task: int) -> Decision | None:
        return next((each for each in self.replay.decisions if each.task == task), None)

    def most_telling(self) -> int:
        """Return the place of a telling decision: the start that most clearly beat a rival."""

        def stake(k: int) -> float:
            decision = self.replay.decisions[k]
            rivals = self.rivals(decision) if decision.task is not None else []
            return min(
                (each.loss for each in decision.candidates if each.task in rivals), default=-1.0
            )

        return max(range(len(self.replay.decisions)), key=stake)

    def title(self, decision: Decision) -> str:
        what = "wait" if decision.task is None else f"start {self.label(decision.task)}"
        return f"{capitalised(when(self.project, decision.time, False))}: {what}"

    def summary(self) -> str:
        replay, project = self.replay, self.project
        failed = dict.fromkeys(
            project.workers[stop.worker or 0].name
            if stop.resource is None
            else project.resources[stop.resource].name
            for stop in replay.stops
        )
        stops = f", after {counted(len(replay.stops), 'outage')} of {listed([*failed], 3)}" * bool(
            failed
        )
        faults = [miss_words(project, miss) for miss in replay.misses]
        faults += ["A capacity or a balance could not be kept"] * replay.forced
        ending = f"ends {'on' if project.start else 'at'} {when(project, max(replay.finishes))}"
        opening = f"In scenario {replay.scenario + 1}, {POLICIES[replay.policy].lower()} {ending}"
        return " ".join([f"{opening}{stops}.", *(f"{fault}." for fault in faults[:3])])

    def rivals(self, decision: Decision) -> list[int]:
        """Return the tasks that could have started instead, and did not start at this moment."""
        return [
            each.task
            for each in decision.ready
            if each.lack is Lack.NOTHING and self.replay.starts[each.task] > decision.time
        ]

    def reason(self, decision: Decision) -> str:
        """Give the policy's own reason, and what the figures say of its nearest alternative."""
        task, rivals = decision.task, self.rivals(decision)
        others = [c for c in decision.candidates[1:] if not self.also_starts(decision, c)]
        nearest = next((c for c in others if c.task in rivals), others[0] if others else None)
        opening = "Nothing starts" if task is None else f"{capitalised(self.label(task))} starts"
        parts = [f"{opening} because {self._cause(decision, rivals, nearest)}."]
        parts += [self._against(nearest)] if nearest else []
        if task is not None and nearest and nearest.task in rivals and self.replay.policy != "rule":
            parts.append(f"By links alone, {self._urgency(task, nearest.task or 0, True)}.")
        return " ".join(parts)

    def _cause(self, decision: Decision, rivals: list[int], nearest: Candidate | None) -> str:
        task, futures = decision.task, f"{decision.futures} sampled futures"
        clear = nearest and nearest.loss + nearest.penalty > _CLEAR * nearest.loss_error
        if task is None and not decision.overruled:
            able = (each for each in decision.ready if each.lack is Lack.NOTHING)
            waiting = next((each for each in able if each.turn_of is not None), None)
            return self._turn(waiting) if waiting else "the list waits for a planned mode or crew"
        if task is None or decision.overruled or (rivals and decision.weighed and clear):
            aim = (
                "keeps dates better"
                if nearest and nearest.loss <= 0 < nearest.penalty
                else "gives the earlier finish"
            )
            return f"{'waiting' if task is None else 'it'} {aim} over {futures}"
        if not decision.contested:
            return "it is ready, and takes nothing that another task could need"
        if not rivals:
            return "it is ready, and no other task that could start is left waiting"
        if decision.weighed:
            return f"it is next on the list, and nothing did clearly better in {futures}"
        if self.replay.policy != "rule":
            return _RULES.get(self.replay.policy, _RULES["tuned"])
        latest = self.replay.latest_starts
        rival = min(rivals, key=latest.__getitem__)
        if latest[rival] < latest[task]:
            return f"it fits in one of its modes, and {self.label(rival)} only in a slower one"
        return self._urgency(task, rival) + ", and it comes first in the plan" * (
            latest[rival] == latest[task]
        )

    def _urgency(self, task: int, rival: int, named: bool = False) -> str:
        lead = self.replay.latest_starts[rival] - self.replay.latest_starts[task]
        gap = (
            f"{span(self.project, abs(lead))} {'before' if lead > 0 else 'after'}"
            if lead
            else "the same as"
        )
        whose = f"the latest start of {self.label(task)}" if named else "its latest start"
        return f"{whose} is {gap} that of {self.label(rival)}"

    def also_starts(self, decision: Decision, other: Candidate) -> bool:
        replay = self.replay
        return other.task is not None and (replay.starts[other.task], replay.modes[other.task]) == (
            decision.time,
            other.mode,
        )

    def action(self, candidate: Candidate) -> str:
        if candidate.task is None:
            return "waiting"
        modes = self.project.tasks[candidate.task].modes
        name = modes[candidate.mode].name or str(candidate.mode + 1)
        return f"starting {self.label(candidate.task)}" + f" in mode “{name}”" * (len(modes) > 1)

    def _against(self, other: Candidate) -> str:
        action, project = f"{capitalised(self.action(other))} instead", self.project
        dates = " It would miss dates or lags by more." * (other.penalty > 0)
        dates += " It would miss dates or lags by less." * (other.penalty < 0)
        if other.loss == other.loss_error == 0:
            return f"{action} would not move the finish.{dates}"
        size = f"{span(project, abs(other.loss))} {'later' if other.loss > 0 else 'sooner'}"
        doubt = ", which is too close to call" * (abs(other.loss) < _CLEAR * other.loss_error)
        return (
            f"{action} would end {size} on average (± "
            f"{span(project, other.loss_error)}){doubt}.{dates}"
        )

    def _turn(self, ready: Ready) -> str:
        assert ready.turn_of is not None
        return (
            f"{self.label(ready.task)} must let {self.label(ready.turn_of)} go first, which needs "
            "the same resources"
        )

    def why_not(self, decision: Decision, task: int) -> str:
        """Say why any other task did not start at this decision."""
        replay, label = self.replay, capitalised(self.label(task))
        if replay.starts[task] == decision.time:
            return f"{label} starts at this moment too."
        if replay.starts[task] < decision.time:
            return f"{label} has already started: {when(self.project, replay.starts[task], False)}."
        ready = next((each for each in decision.ready if each.task == task), None)
        if ready is None or ready.lack is Lack.LINKS:
            return f"{label} {self._unready(decision.time, task, ready is not None)}."
        if ready.lack is not Lack.NOTHING:
            return f"{label} {self._lacks(decision.time, ready)}."
        figures = next((self._against(c) for c in decision.candidates if c.task == task), "")
        if ready.turn_of is not None and not decision.overruled:
            return f"{capitalised(self._turn(ready))}. {figures}".strip()
        cause = "did worse" if figures and decision.overruled else "stands lower on the list"
        return f"{label} could start, but {cause}. {figures}".strip()

    def _unready(self, time: float, task: int, gated: bool) -> str:
        replay = self.replay
        awaited = [
            self.label(arc.other)
            for arc in self.project.arcs_into[task]
            if not arc.maximum
            and (replay.finishes if arc.other_finish else replay.starts)[arc.other] > time
        ]
        if awaited:
            return f"still waits for {listed(awaited, 3)}"
        return "waits for a lag or for its own date" if gated else "stands far down the list"

    def _lacks(self, time: float, ready: Ready) -> str:
        replay, project = self.replay, self.project
        running = [i for i, start in enumerate(replay.starts) if start <= time < replay.finishes[i]]
        stops = [stop for stop in replay.stops if stop.begins <= time < stop.ends]
        if ready.lack is Lack.BREAK:
            return "is outside the working hours of its planned mode"
        if ready.resource is None:
            mode = project.modes[ready.task][replay.modes[ready.task]]
            able = set(project.crews[mode.needs].candidates.tolist())
            busy = [self.label(i) for i in running if able & set(replay.crews[i])]
            away = "are away or leave before it could finish"
            return "lacks a crew: those who could do it " + (
                f"work on {listed(busy, 3)}, or {away}" if busy else away
            )
        name = project.resources[ready.resource].name
        if any(stop.resource == ready.resource for stop in stops):
            return f"lacks {name}, which has an outage"
        holders = [
            self.label(i)
            for i in running
            if any(d.resource == ready.resource for d in project.modes[i][replay.modes[i]].demands)
        ]
        if project.resources[ready.resource].kind == "balance":
            return f"would tip {name} too far"
        return f"lacks {name}, " + (
            f"which is held by {listed(holders, 3)}"
            if holders
            else "whose capacity is too low before it could finish"
        )
