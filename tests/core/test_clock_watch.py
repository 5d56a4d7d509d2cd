"""The trusted time, through jumps and stops."""

import pytest

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, parse_time_ms
from rumline_core.clock_watch import LONG_STOP_MS, ClockState, ClockWatch

START_MS = parse_time_ms("2026-03-01", "a day")
YEAR_MS = 365 * DAY_MS


class Machine:
    def __init__(self, offset_ms=0, last=None):
        self.running_ms, self.offset_ms = 0, offset_ms
        self.watch = ClockWatch(self.system_ms, lambda: self.running_ms / 1000)
        self.watch.resume(last)

    def system_ms(self):
        return START_MS + self.running_ms + self.offset_ms

    def run(self, span_ms):
        for _ in range(span_ms // 30_000):
            self.running_ms += 30_000
            self.watch.tick()


@pytest.mark.parametrize("offset_ms", [2 * YEAR_MS, -2 * YEAR_MS, 5 * HOUR_MS])
@pytest.mark.parametrize("when", ["at the start", "while running"])
def test_after_a_jump_nothing_expires_early_and_time_never_goes_back(offset_ms, when, caplog):
    machine = Machine(offset_ms if when == "at the start" else 0, ClockState(START_MS))
    machine.offset_ms = offset_ms
    machine.run(HOUR_MS)
    watch = machine.watch
    assert watch.passed_ms() <= START_MS + HOUR_MS <= watch.now_ms()
    assert (watch.state.offset_ms, watch.jumps, caplog.text.count("The system clock reads")) == (
        offset_ms,
        1,
        1,
    )

    machine.offset_ms = 0
    machine.run(MINUTE_MS)
    assert (watch.state.problem, watch.passed_ms(), watch.now_ms()) == (None, *[machine.system_ms()] * 2)


def test_a_jump_of_the_monotonic_clock_too_is_not_believed():
    machine = Machine()
    machine.running_ms += YEAR_MS
    machine.watch.tick()
    assert machine.watch.passed_ms() < START_MS + MINUTE_MS


@pytest.mark.parametrize("offset_ms", [550 * DAY_MS, 4 * DAY_MS, -550 * DAY_MS])
def test_a_clock_that_stays_wrong_is_believed_only_when_a_person_accepts_it(offset_ms):
    state = ClockState(START_MS)
    for day in range(6):
        machine = Machine(offset_ms + day * DAY_MS, state)
        machine.run(DAY_MS)
        state = machine.watch.state
        assert machine.watch.passed_ms() <= START_MS + (day + 1) * DAY_MS <= machine.watch.now_ms()
        assert state.problem.endswith("corrected or accepted with `rumline doctor --accept-clock`.")
    machine.watch.accept()
    machine.run(MINUTE_MS)
    watch = machine.watch
    assert (watch.state.problem, watch.passed_ms(), watch.now_ms()) == (None, *[machine.system_ms()] * 2)


def test_a_server_that_was_off_overnight_comes_back_by_itself():
    machine = Machine(9 * HOUR_MS, ClockState(START_MS))
    machine.run(8 * HOUR_MS)
    assert machine.watch.passed_ms() == START_MS + 8 * HOUR_MS
    machine.run(HOUR_MS)
    assert (machine.watch.passed_ms(), machine.watch.state.problem) == (machine.system_ms(), None)


def test_the_wait_for_one_jump_does_not_count_for_a_far_greater_one():
    machine = Machine(LONG_STOP_MS, ClockState(START_MS))
    machine.run(LONG_STOP_MS - HOUR_MS)
    machine.offset_ms = 2 * YEAR_MS
    machine.run(2 * HOUR_MS)
    assert machine.watch.passed_ms() < START_MS + 4 * DAY_MS


def test_a_short_stop_and_a_small_step_are_no_jumps():
    machine = Machine(20 * MINUTE_MS, ClockState(START_MS))
    machine.offset_ms -= 20_000
    machine.run(MINUTE_MS)
    assert (machine.watch.jumps, machine.watch.now_ms()) == (0, machine.system_ms())
