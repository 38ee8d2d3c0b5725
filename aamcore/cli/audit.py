"""Rank a set's labels, worst first, by what the other labels and the images say of each. Nothing is changed.

A score of 1 or more is suspect. Labels that are excluded, or marked as unusual but right, are not listed.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore.cli.console import Console
from aamcore.cli.options import add_json
from aamcore.evaluation import audit_set
from aamcore.labelset import LabelSet
from aamcore.support.wording import counted

EXAMPLE = "aamc audit faces --json"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="DIR", help="a folder of labelled images, or a video")
    parser.add_argument("--all", action="store_true", help="list the sound labels too, as --json always does")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    with LabelSet.open(args.source, read_only=True) as labels:
        for path, cause in labels.snapshot.strays.items():
            console.warn(f"{path}: {cause}")
        findings = [
            f for f in audit_set(labels, progress=console.progress) if not labels.snapshot.review(f.key).unusual
        ]
        files = [labels.label_path(finding.key) for finding in findings]
    entries = [
        {
            "file": file,
            "image": finding.name,
            "score": round(finding.score, 3),
            "suspect": finding.suspect,
            "fault": finding.fault.value,
            "reason": finding.reason,
            "points": finding.points,
        }
        for finding, file in zip(findings, files, strict=True)
    ]
    lines = [f"{e['score']:6.1f}  {e['file']}: {e['reason']}" for e in entries if e["suspect"] or args.all]
    suspects = sum(finding.suspect for finding in findings)
    console.report(
        entries, "\n".join([*lines, f"{counted(suspects, 'suspect')} among {counted(len(entries), 'label')}."])
    )
