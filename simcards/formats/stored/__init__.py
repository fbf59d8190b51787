"""The parts of a stored run: its folder, its `run.json` and its shards. `formats.runs` writes and reads one."""
