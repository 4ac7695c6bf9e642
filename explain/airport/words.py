"""A programme and its reasons as plain sentences. Times are the airport's own."""

from collections import Counter

from core.airport.holding.day import Day, Exemption
from core.airport.holding.result import Model, Result
from core.airports import Airport, zone_of
from core.clock import stamp_of
from explain.airport.briefing import Release, Worth
from explain.airport.delays import Delay, Update
from explain.wording import counted, listed, percent

MODELS = {
    Model.PERFECT: "Perfect information (a bound)",
    Model.DYNAMIC: "Dynamic",
    Model.REVISABLE: "Hybrid, revisable",
    Model.HYBRID: "Hybrid",
    Model.STATIC: "Static",
    Model.SCHEDULE: "Ration by schedule",
    Model.NONE: "No holding",
    Model.OWN: "Your programme",
}
GENERATED = "The flights, airlines, weather and log of this day are generated."


def clock(place: Airport, moment: int) -> str:
    return f"{stamp_of(moment, zone_of(place)):%H:%M}"


def number(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0").replace("-", "−")


def hours(minutes: float) -> str:
    return f"{abs(minutes):.0f} min" if abs(minutes) < 120 else f"{abs(minutes) / 60:,.1f} h"


def ahead(minutes: int) -> str:
    return f"{minutes} min" if minutes < 60 else f"{minutes / 60:g} h"


def headline(day: Day, result: Result) -> str:
    ours, idle = result.costs, result.rivals.get(Model.NONE)
    if result.broken:
        more = f" So do {len(result.broken) - 1} more." * (len(result.broken) > 1)
        return (
            f"Your programme breaks a rule: {result.broken[0]}{more} It would cost "
            f"{number(ours.total)}."
        )
    if not ours.held:
        return (
            f"No flight is held on the ground. Expect {hours(ours.air_min)} of holding in the air."
        )
    said = (
        f"Holding {'about ' * (len(day.scenarios) > 1)}{ours.held:,.0f} of {len(day.flights):,} "
        f"flights on the ground, for {hours(ours.ground_min)} in all,"
    )
    if idle is None or not idle.costs.total:
        return f"{said} leaves {hours(ours.air_min)} of holding in the air."
    change = 1 - ours.total / idle.costs.total
    return (
        f"{said} takes holding in the air from {hours(idle.costs.air_min)} to "
        f"{hours(ours.air_min)} "
        f"and {'saves' if change >= 0 else 'adds'} {abs(change):.0%} of the expected cost."
    )


def assurance(day: Day, result: Result) -> list[str]:
    return [*check(result) * (not result.broken), *beside_bound(result), *overrun(day, result)]


def check(result: Result) -> list[str]:
    if result.broken:
        return [f"An independent check found {counted(len(result.broken), 'broken rule')}."]
    own, name = result.rivals[result.model], MODELS[result.model].lower().removesuffix(" programme")
    late = " The search ran out of time." * bool(own.how)
    return [
        f"This is {'' if result.model is Model.OWN else 'the '}{name} programme, and it passed an "
        f"independent check.{' It is proven the cheapest of its kind.' if own.optimal else late}"
    ]


def beside_bound(result: Result) -> list[str]:
    bound = result.rivals.get(Model.PERFECT)
    floor = f"; with perfect information it would be {number(bound.costs.total)}" if bound else ""
    return [f"Its expected cost is {number(result.costs.total)}{floor}."]


def overrun(day: Day, result: Result) -> list[str]:
    return [
        f"When the programme ends at {clock(day.airport, day.begins(day.periods))}, flights are "
        f"still to land: about {number(result.costs.past_the_end)}. They are taken to land then, "
        "so plan more hours."
    ] * (result.costs.past_the_end >= 0.05)


def formulations(day: Day, result: Result) -> str:
    kinds = Model.STATIC, Model.HYBRID, Model.DYNAMIC
    if not all(each in result.rivals for each in kinds):
        return "The run was cancelled before all were planned."
    static, hybrid, dynamic = (result.rivals[each].costs.total for each in kinds)
    if len(day.scenarios) == 1 or static - dynamic < 0.05:
        return "Waiting for news gains nothing on this day: all three formulations cost the same."
    said = (
        f"By waiting for news, the dynamic programme costs {1 - dynamic / static:.1%} less than "
        f"the static one, and the hybrid {1 - hybrid / static:.1%} less."
    )
    if static - hybrid > 0.1 * (static - dynamic):
        return said
    return (
        f"{said} The hybrid must decide {day.durations_min[day.controlled].max()} minutes ahead, "
        "for its longest controlled flight. A narrower scope lets it wait longer."
    )


def assumptions(day: Day) -> list[str]:
    counts, rules, place = Counter(filter(None, day.exemptions)), day.rules, day.airport
    exempt = listed([f"{count} {cause}" for cause, count in counts.items()])
    first, last = rules.ground_costs[0], rules.ground_costs[-1]
    ground = f"{first:g}" + f", rising to {last:g}," * (last > first)
    return [
        f"The programme for {place.title} ({place.name}) runs from "
        f"{stamp_of(day.start, zone_of(place)):%Y-%m-%d %H:%M} "
        f"to {clock(place, day.begins(day.periods))}, local time."
        + (f" It was revised at {clock(place, day.now)}." if day.now else ""),
        f"{day.controlled.sum():,} flights are controlled"
        + f"; the others are {exempt}" * bool(counts)
        + ".",
        *[f"{sum(day.unlisted):,} unlisted flights land too."] * any(day.unlisted),
        f"{day.period_min} minutes cost {ground} on the ground and {rules.air_cost:g} in the air, "
        "and no "
        f"flight is held for over {day.longest_hold} such periods.",
        "A period's capacity is known at its start.",
    ]


def short_reason(day: Day, flight: int, delay_min: int, full: float) -> str:
    own = day.flights[flight]
    if cause := day.exemptions[flight]:
        return {
            Exemption.DEPARTED: "It had left before the revision.",
            Exemption.AIRBORNE: "It is exempt: it leaves before the programme can hold it.",
            Exemption.SCOPE: f"It is exempt: its {own.duration_min} minutes are over the scope "
            f"of {day.rules.scope_min:g}.",
            Exemption.CHOSEN: "It is exempt: you chose so.",
        }[cause]
    if not delay_min:
        return "It leaves on time."
    if own.arrives + delay_min == day.earliest[flight]:
        return "It had waited until the revision, and leaves then."
    if day.period_of(day.arrives + delay_min)[flight] == day.period_of(day.earliest)[flight]:
        return "It keeps its period, behind held flights that were due before it."
    at = clock(day.airport, own.arrives)
    if full > 0.9995:
        return f"No landing is free at {at}."
    if full:
        return f"There is a {percent(full)} chance that no landing is free at {at}."
    return "Its time was fixed before that was known, or it leaves room for others."


def why(day: Day, result: Result, found: Delay, solved: Release | None = None) -> list[str]:
    flight, place = day.flights[found.flight], day.airport
    name = f"{flight.id} from {flight.origin}" if flight.origin else flight.id
    leaves, lands = (clock(place, at + found.delay_min) for at in (flight.departs, flight.arrives))
    held = f"is held {found.delay_min} min. It " * (found.delay_min > 0)
    said = [
        f"{name} {held}leaves at {leaves} and lands at {lands}. "
        f"{short_reason(day, found.flight, found.delay_min, found.full)}"
    ]
    if found.delay_min > 0 and day.controlled[found.flight]:
        said += [_behind(day, found), _update(day, result, found)]
    if (result.delays[:, found.flight] > (day.earliest - day.arrives)[found.flight]).any():
        if not found.delay_min:
            said.append(
                f"In other scenarios it is held for up to {result.delays[:, found.flight].max()} "
                "min."
            )
        said.append(
            f"Releasing it now, with nobody else moved, would {_change(found.release_cost)} and "
            "add "
            f"{hours(found.release_air_min)} of holding in the air."
            + (f" {released(solved)}" if solved else "")
        )
    return [*filter(None, said), *_traded(day, result, found)]


def _change(cost: float) -> str:
    if abs(cost) < 0.05:
        return "leave the expected cost as it is"
    return f"{'raise' if cost > 0 else 'lower'} the expected cost by {number(abs(cost))}"


def _behind(day: Day, found: Delay) -> str:
    def kind(k: int) -> str:
        if not day.controlled[k]:
            return "exempt"
        return "due before it" if k < found.flight else "due after it"

    if not found.ahead:
        return ""
    counts = listed(
        [f"{count} {name}" for name, count in Counter(map(kind, found.ahead)).most_common()]
    )
    last = listed([day.flights[k].id for k in found.ahead[-3:]])
    return f"Between its own time and its slot it waits behind {counts}; last of all {last}."


def _update(day: Day, result: Result, found: Delay) -> str:
    if len(day.scenarios) == 1:
        return ""
    if not found.updates:
        fixed = result.model in (Model.STATIC, Model.SCHEDULE)
        return "No forecast update releases it: " + (
            "this programme is fixed in advance."
            if fixed
            else "it leaves no sooner in any scenario."
        )
    departs = day.flights[found.flight].departs
    return " ".join(
        f"If the update at {clock(day.airport, each.known)} shows {_news(day, each)} "
        f"({percent(each.chance)}), it leaves at {clock(day.airport, departs + each.delay_min)}."
        for each in found.updates[:2]
    )


def _news(day: Day, update: Update) -> str:
    first = day.scenarios[update.scenarios[0]]
    if len(update.scenarios) == 1:
        return f"“{first.name}”"
    rate = first.landings[(update.known - day.start) // day.period_min] * 60 / day.period_min
    numbers = listed([str(q + 1) for q in update.scenarios])
    return f"{rate:.0f} landings an hour, as in the scenarios {numbers}"


def _traded(day: Day, result: Result, found: Delay) -> list[str]:
    flight = day.flights[found.flight]
    if flight.cancelled:
        return ["Its airline has cancelled it, which frees its slot."]
    if (
        result.trades is None
        or (delay := result.trades.delays[found.scenario][found.flight]) == found.delay_min
    ):
        return []
    other = result.trades.slot_of[found.flight]
    causes = (
        [f"it is ready to land only at {clock(day.airport, flight.ready)}"] if flight.ready else []
    )
    causes += [f"its airline gives it the slot of {day.flights[other].id}"] * (
        other != found.flight
    )
    return [
        f"After trading it leaves at {clock(day.airport, flight.departs + delay)}: "
        f"{listed(causes) or 'it moves up into a freed slot'}."
    ]


def released(answer: Release) -> str:
    others = (
        f"and {'add' if answer.others_min > 0 else 'take'} {hours(answer.others_min)} "
        f"{'to' if answer.others_min > 0 else 'off'} their holds"
    )
    return (
        "With the others planned again, it would "
        f"{_change(answer.cost)}{f' {others}' * (abs(answer.others_min) >= 0.5)}."
    )


def worth(day: Day, answer: Worth) -> str:
    if answer.all_day < 0.05:
        return "One more landing an hour would save nothing."
    moment, most = max(answer.by_hour, key=lambda hour: hour[1])
    return (
        "One more landing in every hour would lower the expected cost by "
        f"{number(answer.all_day)}. "
        f"One alone is worth most in the hour from {clock(day.airport, moment)}: {number(most)}."
    )


def trading(day: Day, result: Result) -> list[str]:
    if result.trades is None:
        return ["This programme's slots were not traded."]
    issued = sum(each.issued for each in result.trades.accounts)
    traded = sum(each.traded for each in result.trades.accounts)
    said = ["No flight is late, so there is nothing to trade."]
    if issued:
        gone = sum(each.cancelled for each in day.flights)
        said = [
            f"Swaps within each airline save {result.rivals[result.model].swap_gain:.1%} of the "
            "airlines' own "
            "delay costs. "
            f"Filling the slots of late flights and of {gone} cancelled brings that to "
            f"{1 - traded / issued:.1%}. No airline's flight is made later by another."
        ]
    if len({(each.cost, each.buffer_min) for each in day.flights}) == 1:
        said.append(
            "All flights cost the same, so a swap gains little. Give each a cost per minute."
        )
    return said
