"""All the rules, as a Prometheus rule file."""

from collections.abc import Callable, Sequence
from typing import Any

import yaml

from rumline_aggregator.alerts.ci_results import ci_rules
from rumline_aggregator.alerts.experience import experience_rules
from rumline_aggregator.alerts.on_call import on_call_rules
from rumline_aggregator.alerts.pipeline import pipeline_rules
from rumline_aggregator.alerts.rule import AlertPolicy, Recording, Rule
from rumline_aggregator.alerts.vitals import vital_rules

GROUPS: dict[str, Callable[[AlertPolicy], Sequence[Rule]]] = {
    "rumline-experience": experience_rules,
    "rumline-vitals": vital_rules,
    "rumline-on-call": on_call_rules,
    "rumline-ci": ci_rules,
    "rumline-pipeline": pipeline_rules,
}

_HEADER = "# Written by `rumline rules`. Run it again instead of editing this file.\n"
_APP_PARAMETER = "{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}"


def rules_document(policy: AlertPolicy) -> dict[str, Any]:
    return {
        "groups": [
            {"name": name, "rules": [_entry(rule, policy) for rule in rules(policy)]}
            for name, rules in GROUPS.items()
        ]
    }


def rules_yaml(policy: AlertPolicy) -> str:
    """ASCII, whatever the apps are called."""
    return _HEADER + yaml.dump(rules_document(policy), Dumper=_Dumper, sort_keys=False, width=1000)


def _entry(rule: Rule, policy: AlertPolicy) -> dict[str, Any]:
    if isinstance(rule, Recording):
        labels = {"labels": dict(rule.labels)} if rule.labels else {}
        return {"record": rule.name, "expr": rule.promql, **labels}
    annotations = {"summary": rule.summary, "runbook_url": f"{policy.runbook_url}#{rule.name.lower()}"}
    if policy.grafana_url:
        annotations["dashboard_url"] = f"{policy.grafana_url.rstrip('/')}/d/{rule.dashboard}{_APP_PARAMETER}"
    return {
        "alert": rule.name,
        "expr": rule.promql,
        "for": policy.hold or rule.hold,
        "labels": {"severity": rule.severity},
        "annotations": annotations,
    }


class _Dumper(yaml.SafeDumper):
    """Writes a query of several lines as those lines."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
