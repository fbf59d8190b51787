"""Teaches the bots `learned` and `tips` a set-up, and keeps what they were taught."""
