"""Stores the skill and the luck of the built-in games, which are the scale of every report. make.py calls this."""

import json
from dataclasses import astuple

from simcards.analyses.report.luck import luck
from simcards.analyses.report.skill import skill
from simcards.analyses.report.yardstick import FILE

DECIMALS = 3


def write_yardstick(studies):
    lines = []
    for study in studies:
        figures = {"skill": skill(study, study.bots.main), "luck": luck(study, study.bots.main)}
        rounded = {scale: [round(end, DECIMALS) for end in astuple(one)] for scale, one in figures.items()}
        lines.append(f"  {json.dumps(study.setup.title)}: {json.dumps(rounded)}")
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
