"""From a host's material to lessons that await review."""

from __future__ import annotations

from collections.abc import Mapping

from trimmrog.lessons.capture import detectors, transcripts
from trimmrog.lessons.capture.detectors import Finding

MAX_FINDINGS = 20
"""Of one conversation, only the latest of each kind are kept, so that the queue stays readable."""


def capture_job(job: Mapping[str, object]) -> None:
    """A job has `root`, `cwd`, `compacting`, and one of `summary`, `entries` and `transcript`."""
    root, cwd, compacting = str(job["root"]), str(job["cwd"]), bool(job["compacting"])
    if "summary" in job:
        findings, source = detectors.branch_summary(str(job["summary"]), root), "auto-tree"
    else:
        if "entries" in job:
            steps = transcripts.from_pi(job["entries"], root, cwd)
        else:
            steps = transcripts.from_file(str(job["transcript"]), root, cwd)
        is_excerpt = "entries" in job and not compacting
        findings = detectors.detect(steps, root, compacting=compacting, is_excerpt=is_excerpt)
        source = "auto-compact" if compacting else "auto-agent-end"
    if findings:
        _keep(root, findings, source)


def _keep(root: str, findings: list[Finding], source: str) -> None:
    from pathlib import Path

    from trimmrog.lessons.read import ledger
    from trimmrog.lessons.read.lesson import strings
    from trimmrog.lessons.read.store import Store
    from trimmrog.lessons.recall.search import CAPTURE_TAG
    from trimmrog.lessons.ties.finding import tie
    from trimmrog.lessons.write.saving import save
    from trimmrog.repo.settings import load_settings

    if not load_settings(Path(root)).capture:
        return
    store = Store(root)
    # `save` would refuse these too, but only after the cost of tying and locking.
    known = {key for lesson in store.load() for key in strings(lesson.row, "captureKeys")}
    for tag in dict.fromkeys(finding.tag for finding in findings):
        for finding in [finding for finding in findings if finding.tag == tag][-MAX_FINDINGS:]:
            if ledger.digest(finding.key) in known:
                continue
            files, symbols = tie(root, finding.text, finding.files)
            fields: dict[str, object] = {
                "type": finding.type,
                "title": finding.title,
                "content": finding.text,
                "context": finding.context,
                "importance": finding.importance,
                "tags": [CAPTURE_TAG, tag],
                "source": source,
                "files": files,
                "symbols": symbols,
            }
            save(store, fields, unreviewed=True, key=finding.key)
