"""What the self-test adds, and how often it looks."""

ADDED_MS = 300
TOLERANCE_MS = 30

# A scenario is named for the mail app's switch that it turns on, and reports that name as its release.
BASELINE = "baseline"
SLOWED_STAGES = {"slow-backend": "request", "slow-templates": "template", "slow-layout": "paint"}
SLOW_FIRST_BYTE = "slow-first-byte"
FAILING = "failing"
WARM_UP = "warm-up"

TRANSITION = "open-message"
TRANSITION_STAGES = ("prepare", "request", "template", "dom", "handlers", "paint")

# Odd counts make the median one sample. Loads are the noisier kind, so they get more.
CLICKS = 11
LOADS = 25
FAILING_CLICKS = 10
