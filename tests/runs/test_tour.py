"""The tour's six stories come from real runs, and the page steps through them."""

from streamlit.testing.v1 import AppTest

from runs.store import listings
from runs.tour import ahead
from tests.running import answer, whyplan

PAGE = "from pages import tour; tour.page({})"


def test_the_tour_is_told_shown_and_kept_apart_from_the_user_s_runs(tmp_path, home, monkeypatch):
    done = whyplan("tour", "--to", tmp_path / "tour.html")
    assert done.returncode == 0, done.stderr
    stories = {name: ahead.told(name) for name in ahead.STORIES}
    steps = [step for story in stories.values() for step in story.steps]
    assert len(steps) >= 18 and not listings()
    assert all(step.sentence in done.stdout and ". " not in step.sentence for step in steps)
    assert all(all(story.card.lines().values()) for story in stories.values())
    assert any(step.sentence.startswith("Divert to") for step in stories["flight"].steps)
    report = (tmp_path / "tour.html").read_text()
    assert report.count("Plotly.newPlot") > len(steps) and "<script src" not in report

    own = ahead.as_own(stories["assembly"].run)
    assert "95% confidence" in answer("runs", "show", own.id)["card"]["How robust"]

    monkeypatch.setattr(ahead.AHEAD, "begin", lambda again="": None)
    page = AppTest.from_string(PAGE, default_timeout=60)
    page.query_params.update(story="assembly", step="3")
    page.run()
    next(button for button in page.button if button.label == "Next").click().run()
    shown = " ".join(each.proto.body for each in page.get("html"))
    assert not page.exception and len(page.get("plotly_chart")) == 2
    assert all(words in shown for words in ("attends", "SHAP", "Precedence and resources"))

    progress = stories["power"].run.folder / "progress.json"
    progress.write_text(progress.read_text().replace('"done"', '"running"'))
    assert "ended early" in ahead.told("power").failure
    ahead.prepare("power")
    assert ahead.told("power").steps[0].sentence == stories["power"].steps[0].sentence
