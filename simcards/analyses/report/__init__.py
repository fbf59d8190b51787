"""Makes the report on a game. docs/measures.md defines what it measures.

A `Study` knows the game's set-ups, its bots and how many games to play, and runs each experiment once. Each section of
a report is a function that takes the study and gives a `Section` of figures. `report` lists those functions, and
`document` renders what they give.
"""
