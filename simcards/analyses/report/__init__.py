"""The studies behind a report. docs/measures.md defines what they measure.

A `Study` runs each experiment on one game once. Each section of a report has a module here, which asks the study for
what it needs and gives plain data, and a module of the same name in `present/report`, which words that data.
To add a section, write those two, and name them in the two modules called `game`.
"""
