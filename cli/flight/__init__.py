"""`whyplan flight`: plan a flight, fly it as the weather unfolds, and divert it."""

import typer

from cli.flight import flying, planning

commands = typer.Typer()

for command in (
    planning.plan,
    planning.explain,
    planning.why_not,
    flying.fly,
    flying.policies,
    flying.branches,
    flying.alternates,
    flying.divert,
    planning.export,
    planning.aircraft,
    flying.train,
):
    commands.command()(command)
