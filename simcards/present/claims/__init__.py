"""Verdicts for people and programs.

`figures` rounds numbers so that they still bear a verdict out, and `phrases` names what was measured and how.
`sentences` joins those, `verdicts` lays them out as JSON and text, and `scorecard` draws them.
"""
