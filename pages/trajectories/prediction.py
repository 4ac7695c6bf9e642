"""One flight's prediction, beside its reasons."""

from collections.abc import Callable

import streamlit as st

from explain import maps
from explain.scene import OUTLINES_CREDIT, Scene
from explain.trajectories import charts, scenes, views, words
from explain.trajectories.records import Forecast, Forecasts, Phase, Study
from explain.wording import capitalised
from pages import show
from pages.form import widget
from pages.waiting import answer_to
from runs.cards import card_of
from runs.store import Run
from runs.trajectories.questions import FORECAST_DOWNLOADS, PREDICT
from runs.trajectories.settings import PredictSettings

_FLOWN = "Before departure", *(f"{percent}%" for percent in range(0, 100, 5))


def prediction(run: Run, study: Study) -> None:
    question = PREDICT.question(run, _asked(run, study))
    if (answer := answer_to(question, Forecasts, "Predicting.")) is None:
        return
    found = answer.flights[0]
    show.answer(words.outlook(study, found))
    for text in words.warning(found):
        show.problem(text)
    show.card(card_of(question))
    left, right = st.columns([5, 4], gap="medium")
    with left:
        lines = {
            "Flown": (found.flown, scenes.FLOWN),
            "Predicted": (found.points, scenes.PREDICTED),
        }
        lines |= {"Truth": (found.truth, scenes.TRUTH)}
        legend = {name: colour for name, (line, colour) in lines.items() if line}
        legend |= {"Unusual": scenes.UNUSUAL} if found.why and found.why.departures else {}
        tilted_map(
            study, legend, lambda tilted: scenes.prediction(study, found, tilted), views.SPREAD
        )
        st.plotly_chart(charts.profile(found), config=show.CHART)
    with right:
        if found.phase is not Phase.LANDED:
            _reasons(run, study, found)
    show.aside(*answer.notes)
    show.downloads(found.flight, question, FORECAST_DOWNLOADS)


def tilted_map(
    study: Study, legend: dict[str, str], draw: Callable[[bool], Scene], about: str
) -> None:
    routes = {f"Route {n + 1}": scenes.ROUTES[n] for n in range(len(study.routes))}
    with st.container(horizontal=True, vertical_alignment="center"):
        tilted = st.toggle("3D", True, key="tilted", help="Heights are drawn much too large.")
        show.legend(legend | routes)
    st.pydeck_chart(maps.deck(draw(tilted), height=440), height=440, key=f"map-{tilted}")
    show.aside(about, OUTLINES_CREDIT)


def _asked(run: Run, study: Study) -> PredictSettings:
    fields, key, waiting = PredictSettings.model_fields, f"predict-{run.id}", set(study.waiting)
    which, when, way, how = st.columns([4, 4, 3, 3], vertical_alignment="bottom")
    flight = which.selectbox(
        "Flight",
        list(dict.fromkeys([*study.waiting, *study.past])),
        format_func=lambda name: name + " (past)" * (name not in waiting),
        key=f"{key}-flight",
    )
    flown = when.select_slider(
        "Known so far",
        _FLOWN,
        "20%",
        key=f"{key}-flown",
        help="How much of a past flight the prediction may see.",
        disabled=flight in waiting,
    )
    with way:
        landing = widget("landing", fields["landing"], "", f"{key}-landing")
    method = how.selectbox(
        "Predictor",
        study.methods,
        format_func=lambda n: capitalised(words.method(n)),
        key=f"{key}-method",
    )
    percent = None if flight in waiting or flown == _FLOWN[0] else float(flown[:-1])
    values = {"flight": flight, "flown_percent": percent, "landing": landing, "method": method}
    return PredictSettings.checked(values)


def _reasons(run: Run, study: Study, found: Forecast) -> None:
    if len(study.routes) > 1:
        show.panel(views.routes(study, found), small=True)
        route = st.segmented_control(
            "Why this route?",
            range(len(study.routes)),
            default=found.likeliest,
            required=True,
            format_func=lambda number: str(number + 1),
            key=f"why-{run.id}-{found.likeliest}",
        )
        why = views.why(study, found, route or 0)
        show.sentences(" ".join(why.lines))
        if why.figure:
            st.plotly_chart(why.figure(), config=show.CHART)
        show.aside(why.about)
    show.panel(views.resembled(found), small=True)
    show.panel(views.unusual(found), small=True)
