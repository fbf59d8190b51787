"""The section "Can the bot be trusted?", which shows the audits of `learned`."""

from simcards.analyses.audit.output import summary_table
from simcards.analyses.report import wording
from simcards.analyses.report.document import Finding, Section
from simcards.analyses.report.study import Study
from simcards.catalog.specs import label
from simcards.present import text

QUESTION = "Can the bot be trusted?"


def trust_section(study: Study) -> Section:
    audits = study.all_audits
    beaten = [f"{bot} in {text.PLURAL[unit]}" for unit in study.units if (bot := study.challenger(unit))]
    if not audits:
        finding = Finding(wording.NOT_KNOWN, f"`simcards audit` can test {label(study.bots.main)}")
    elif beaten:
        finding = Finding(
            "Not wholly.", f"learned is beaten by {text.listing(beaten)}, so the findings were tried with that too"
        )
    elif all(audit.passed for audit in audits):
        finding = Finding("Yes.", "No challenger gains more than is negligible against learned")
    else:
        finding = Finding("Probably.", "No challenger was shown to beat learned, but not all were ruled out")
    return Section(QUESTION, finding, audits=summary_table(audits, indent="  "))
