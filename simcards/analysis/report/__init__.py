"""Is this game fair, does it reward skill, and does it stay exciting?"""
