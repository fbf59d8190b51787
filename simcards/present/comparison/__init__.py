"""A comparison: its `lines` of figures, its `findings` with their charts, `tables` and `data`."""
