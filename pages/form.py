"""A job's settings as widgets, and its uploads as files."""

from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.atmosphere import POUND_KG
from core.errors import InputError
from runs.job import Settings

_UNITS = {"": 1.0, "kg": 1.0, "lb": POUND_KG, "%": 0.01}


def settings_form(model: type[Settings], shown: int = 2) -> dict[str, Any]:
    """Draw the first fields in the open and the rest folded away. Return their values."""
    fields = list(model.model_fields.items())
    values = {name: widget(name, field, field.default) for name, field in fields[:shown]}
    with st.expander("More settings"):
        return values | {name: widget(name, field, field.default) for name, field in fields[shown:]}


def widgets(
    model: type[Settings], names: Iterable[str], given: dict[str, Any], key: str
) -> dict[str, Any]:
    """Draw these fields, each at its given value or else its default."""
    fields = model.model_fields
    return {n: widget(n, fields[n], given.get(n, fields[n].default), f"{key}-{n}") for n in names}


def widget(name: str, field: FieldInfo, value: Any, key: str | None = None, unit: str = "") -> Any:
    """Draw one field. A number is shown in `unit`, and returned in the field's own."""
    label, kind = field.title or name.capitalize(), field.annotation
    common: dict[str, Any] = {"key": key, "help": field.description}
    if get_origin(kind) is Literal:
        return st.selectbox(label, get_args(kind), get_args(kind).index(value), **common)
    if kind is bool:
        return st.checkbox(label, value, **common)
    if kind is str:
        return st.text_input(label, value, **common)
    whole, size = int in (kind, *get_args(kind)), _UNITS[unit]
    typed = st.number_input(
        f"{label}, {unit}" if unit else label,
        value=value if whole or value is None else round(value / size, 6),
        step=1 if whole else 1.0,
        format="%d" if whole else "%g",
        placeholder=str(field.examples[0]).removesuffix(".0") if field.examples else "none",
        **common,
    )
    return typed if size == 1 or typed is None else round(typed * size, 9)


def contents_of(uploads: list[UploadedFile]) -> dict[str, bytes]:
    files = {upload.name: upload.getvalue() for upload in uploads}
    if len(files) < len(uploads):
        raise InputError("Two uploaded files have the same name. Remove the older one.")
    return files
