"""Turns rules written in plain Python into machine code, for one game at a time or for many in vector lanes.

Compiled code gives what Python gives, or a rule is refused with its file and line. A *refusal* comes while compiling.
A *complaint* comes while running, and only if a game reaches the line. docs/compiling.md maps these modules.
"""
