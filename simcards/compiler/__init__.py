"""The compiler turns rules in plain Python into machine code, for one game at a time or for many in SIMD lanes.

Compiled code gives what Python gives, or else names the rule's file and line: by a *refusal* while compiling, or by a
*run-time check* that fails only if a game reaches the line. docs/compiling.md has a map of the modules.
"""
