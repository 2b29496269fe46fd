"""The report as JSON, as specified by `report.schema.json`. Keys are explicit, because scripts depend on them."""

import json
from typing import Any

import msgspec

from reports.model import Report, ReportEntry

SCHEMA_VERSION = 1


def render(report: Report) -> str:
    manifest = report.campaign.manifest
    stats = manifest.stats
    document = {
        "schema_version": SCHEMA_VERSION,
        "summary": report.counts,
        "stats": {
            "executions": stats.executions,
            "valid": stats.valid,
            "seconds": round(stats.seconds, 3),
            "judged": stats.compared_cases,
            "inconclusive": dict(stats.inconclusive.most_common()),
            "skipped": stats.skipped_files,
        },
        "findings": [_serialize_finding(entry) for entry in report.entries],
        "passes": [
            {"name": row.name, "ran": row.ran, "changed": row.changed, "declined": row.declined, "failed": row.failed}
            for row in report.pass_statistics
        ],
        "never_fired": report.never_fired,
        "runs": msgspec.to_builtins(manifest.runs),
        "damaged": report.damaged_files,
    }
    return json.dumps(document, indent=1) + "\n"


def _serialize_finding(entry: ReportEntry) -> dict[str, Any]:
    finding, mismatch = entry.finding, entry.finding.mismatch
    return {
        "id": finding.id,
        "title": finding.title,
        "status": entry.status,
        "changed": entry.has_changed,
        "kind": finding.kind,
        "count": finding.occurrence_count,
        "aliases": finding.aliases,
        "signatures": finding.signatures,
        "blamed": finding.blamed_pass,
        "reduced": finding.reduced,
        "reproducer": entry.reproducer,
        "command": finding.command,
        "log": entry.log,
        "stack": finding.stack,
        "values": mismatch and {"right": mismatch.expected, "wrong": mismatch.actual, "confirmed": mismatch.confirmed},
        "first_seen": {"time": finding.first_seen.time, "version": finding.first_seen.version},
        "last_seen": {"time": finding.last_seen.time, "version": finding.last_seen.version},
        "flaky": {"failed": finding.reproduced, "attempts": finding.attempts} if finding.is_flaky else None,
        "versions": finding.versions,
        "ignore": entry.ignore and {"reason": entry.ignore.reason, "link": entry.ignore.link},
    }
