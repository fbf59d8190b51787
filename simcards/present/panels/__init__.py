"""Draws one chart on one pair of axes: a module for each kind of chart. `drawing` puts panels together."""
