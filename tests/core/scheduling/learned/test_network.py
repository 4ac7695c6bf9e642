"""The network: its graph, its plans, its training and its explanations."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings

from core.budget import Budget
from core.errors import InputError
from core.scheduling.checker import violations
from core.scheduling.learned.graph import GROUPS, Work, graph_of
from core.scheduling.learned.network import SHIPPED, Batch, load_network
from core.scheduling.learned.plans import decoded, network_times
from core.scheduling.learned.training import WEIGHTS, Training, train
from core.scheduling.readers import files_at, read_project
from core.scheduling.samples import SAMPLES
from core.scheduling.solve import solve
from explain.scheduling.attention import Attention
from explain.scheduling.probing import Probe, averaged
from tests.projects import lifts, projects

SMALL = Training(3, 60, 4, 8, 200, 32, 16, 2, 0.01, 0)


def test_the_edges_have_the_published_features():
    """B precedes C. A and B each take all of the crane, node 3, and so cannot run together."""
    graph = graph_of(Work.of(lifts()))
    edges = {
        tuple(pair): marks
        for pair, marks in zip(graph.edges.T.tolist(), graph.marks.tolist(), strict=True)
    }
    assert edges[1, 2][:5] == [0, 1, 0, 0, 0] and edges[2, 1][:5] == [0, 0, 0, 1, 0]
    assert edges[3, 0][:5] == [1, 0, 0, 0, 1] and edges[0, 3][:5] == [0, 0, 1, 0, 1]
    assert edges[0, 1] == edges[1, 0] == [0, 0, 0, 0, 2, 1, 1]
    assert (len(edges), graph.span) == (8, 7)


@settings(max_examples=60)
@given(projects())
def test_any_plain_project_decodes_into_a_plan_that_justifying_does_not_lengthen(work):
    times = network_times(work)
    plans = [decoded(work, times, False), decoded(work, times), decoded(work, times, tries=4)]
    assert all(violations(work, plan.starts) == [] for plan in plans)
    lengths = [work.makespan(plan.starts) for plan in plans]
    assert np.isfinite(times).all() and lengths == sorted(lengths, reverse=True)


def test_the_unit_of_time_does_not_matter():
    work = SAMPLES["wing"].make()
    minutes = replace(work, tasks=tuple(replace(t, duration=60 * t.duration) for t in work.tasks))
    assert network_times(minutes) / 60 == pytest.approx(network_times(work), abs=0.01)


def test_the_shipped_network_is_small_and_beats_the_rule_on_projects_it_never_saw(data):
    ours = rule = 0
    for path in (data / "psplib/j60").glob("*_2.sm"):
        work = read_project(files_at(path))
        ours += work.makespan(decoded(work, network_times(work), False).starts)
        rule += work.makespan(decoded(work, -1.0 * (work.tails + work.durations), False).starts)
    assert ours < rule and SHIPPED.stat().st_size < 3e6


@pytest.mark.parametrize("method", ["gnn", "gnn-search", "gnn-cpsat"])
def test_each_method_is_no_worse_than_the_networks_plan(method):
    work = SAMPLES["shutdown"].make()
    own = work.makespan(decoded(work, network_times(work)).starts)
    result = solve(work, Budget(iterations=100), method=method)
    assert result.makespan <= own < result.rule_makespan and not result.note


def test_an_unfamiliar_project_is_told_so_and_searched():
    result = solve(SAMPLES["hangar"].make(), Budget(iterations=300), method="gnn")
    assert result.answered and "not trained for" in result.note and "skilled crews" in result.note


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_training_learns_and_goes_on_from_its_checkpoint(device, tmp_path):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("There is no CUDA GPU")
    with ThreadPoolExecutor(1) as makers:
        rounds = train(SMALL, tmp_path, torch.device(device), makers)
        first = next(rounds)
        rounds.close()
        rest = list(train(SMALL, tmp_path, torch.device(device), makers))
        still = next(
            train(
                replace(SMALL, rate=1e-12, passes=1),
                tmp_path / "still",
                torch.device(device),
                makers,
            )
        )
        with pytest.raises(InputError, match="the width 16"):
            next(train(replace(SMALL, width=8), tmp_path, torch.device(device), makers))
    assert [each.number for each in (first, *rest)] == [1, 2, 3]
    assert rest[-1].above_search < still.above_search
    assert (
        solve(lifts(), Budget(iterations=1), method="gnn", weights=tmp_path / WEIGHTS).makespan == 7
    )


def test_a_file_that_is_no_network_is_refused(tmp_path):
    (path := tmp_path / "weights").write_bytes(b"\x80\x04junk")
    for each in (path, tmp_path / "absent"):
        with pytest.raises(InputError, match="no scheduling network"):
            load_network(each)


def test_shap_values_add_up_and_match_the_shap_library():
    import shap

    probe = Probe(SAMPLES["wing"].make(), network := load_network(None))
    bases, values = probe.shap

    def model(masks):
        graphs = [averaged(probe.graph, frozenset(np.flatnonzero(row).tolist())) for row in masks]
        return np.array(network.times(graphs))[:, 13]

    theirs = shap.ExactExplainer(model, np.zeros((1, len(GROUPS))))(np.ones((1, len(GROUPS))))
    assert bases + values.sum(axis=0) == pytest.approx(probe.times, abs=1e-3)
    assert values[:, 13] == pytest.approx(theirs.values[0], abs=1e-3)
    assert np.abs(values[:, 13]).max() > 1


def test_attention_adds_up_and_the_deletion_test_is_a_real_pass():
    work = SAMPLES["wing"].make()
    probe = Probe(work, network := load_network(None))
    reading = probe.reading(13)
    assert sum(Attention(work, reading, 2, 3).shares) == pytest.approx(1)
    first = next(each for each in reading.neighbours if each.role == "predecessor")
    batch = Batch.of([probe.graph])
    kept = (batch.edges[0] != first.task) | (batch.edges[1] != 13)
    without = network(batch._replace(edges=batch.edges[:, kept], marks=batch.marks[kept]))[0][13]
    assert without.item() * probe.graph.span - probe.times[13] == pytest.approx(
        first.change, abs=1e-3
    )


def test_a_single_neighbour_is_not_shown_as_important():
    reading = Probe(lifts(), load_network(None)).reading(2)
    attention = Attention(lifts(), reading)
    assert (attention.shares, attention.on_tasks) == ([pytest.approx(1)], {})
    assert "says nothing of importance" in attention.panel().lines[0]
