"""The app: `streamlit run app.py`."""

import streamlit as st

from pages.navigation import lifespan, main

app = st.App(main, lifespan=lifespan)
