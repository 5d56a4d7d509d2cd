"""What the self-test adds, and how often it looks."""

ADDED_MS = 300
TOLERANCE_MS = 30

# A scenario is named for the mail app's switch that it turns on, and reports that name as its release.
BASELINE = "baseline"
SLOWED_STAGES = {"slow-backend": "request", "slow-templates": "template", "slow-layout": "paint"}
# The type and the path of what must be the first target. Layout is the browser's work, and has none.
TARGETS = {"slow-backend": ("request", "/data/messages.json"), "slow-templates": ("script", "/mail.js")}
SLOW_FIRST_BYTE = "slow-first-byte"
FAILING = "failing"
WARM_UP = "warm-up"

TRANSITION = "open-message"
TRANSITION_STAGES = ("prepare", "request", "template", "dom", "handlers", "paint")

# One round, for each scenario. Loads are the noisier kind, so they get more samples.
LOADS = 15
VISITS, CLICKS_A_VISIT = 3, 3
CLICKS = VISITS * CLICKS_A_VISIT
FAILING_CLICKS = 10
# A busy machine can report a script after its event has left, so one click in this many may lack its target.
CLICKS_FOR_ONE_MISS = 9

# A quiet machine needs one round. On a busy one, rounds are added and all their samples are pooled.
MAX_ROUNDS = 5


def load_release(scenario: str) -> str:
    """Keeps these loads apart from the ones that only precede clicks."""
    return f"load-{scenario}"
