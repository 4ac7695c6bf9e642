"""A job's settings as widgets."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from runs.job import Settings


def settings_form(model: type[Settings], shown: int = 2) -> dict[str, Any]:
    """Draw the first fields in the open and the rest folded away. Return their values."""
    fields = list(model.model_fields.items())
    values = {name: _widget(name, field) for name, field in fields[:shown]}
    with st.expander("More settings"):
        return values | {name: _widget(name, field) for name, field in fields[shown:]}


def _widget(name: str, field: FieldInfo) -> Any:
    label, kind = field.title or name.capitalize(), field.annotation
    if get_origin(kind) is Literal:
        choices = get_args(kind)
        return st.selectbox(label, choices, choices.index(field.default), help=field.description)
    whole = int in (kind, *get_args(kind))
    return st.number_input(
        label,
        value=field.default,
        step=1 if whole else 1.0,
        format="%d" if whole else "%g",
        placeholder=f"{field.examples[0]:g}" if field.examples else "none",
        help=field.description,
    )
