"""`whyplan schedule`: solve, check and explain project plans."""

import typer

from cli.schedule import files, futures, learning, questions, solving

commands = typer.Typer()
for command in (
    solving.solve,
    solving.check,
    questions.explain,
    solving.why_not,
    solving.what_if,
    questions.conflict,
    questions.resources,
    futures.risk,
    futures.simulate,
    futures.replay,
    learning.learn,
    learning.history,
    learning.network,
    learning.train,
    files.export,
    files.sample,
    files.generate,
):
    commands.command()(command)
