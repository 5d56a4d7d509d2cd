"""A simulated app, and a slow one whose every label is awkward text."""

import random

from rumline.demo.simulation import RELEASES, SIMULATED_APP, visit

SLOW_APP = 'shop "{{ .X }}" \\ & ünï'
SLOW_NAME = 'it\'s "a" <b>(\\d+)|.*</b> 100% & $app/$name `x` 名'
SLOW_EVENTS = 120
VISITS = 150

_AGENTS = (
    "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36",
)
_dice = random.Random(1)
_VISITS = [visit(_dice, 0, RELEASES[number % len(RELEASES)]) for number in range(VISITS)]

READY = (
    f'sum by (instance) (rumline_app_outcome_events{{app="{SIMULATED_APP}", window="5m"}})'
    f" == {sum(len(sent.events) for sent in _VISITS)}"
)


def feed(service):
    slow = {"name": SLOW_NAME, "total": 3000, "stages": {"<i>wait</i>": 2900}}
    service.send(*[slow] * SLOW_EVENTS, app=SLOW_APP, release='1.0+"b"').raise_for_status()
    for number, sent in enumerate(_VISITS):
        events = [event._asdict() | {"total": event.total_ms, "attribution": []} for event in sent.events]
        headers = {"user-agent": _AGENTS[number % 3 == 0]}
        service.send(
            *events, app=SIMULATED_APP, release=sent.envelope.release, headers=headers
        ).raise_for_status()
