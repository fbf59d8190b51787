"""Makes the report on a game. docs/measures.md defines what it measures.

A `Study` knows the game's set-ups and how many games to play, and runs each experiment once. Each section of a report
is one module, whose function takes the study and gives a `Section` of figures. `report.SECTIONS` lists those functions,
and `document` renders what they give.
"""
