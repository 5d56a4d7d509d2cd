"""/api/mutes"""

from rumline_aggregator.context import Context
from rumline_aggregator.notifications.answers import MuteAnswer, MutesAnswer
from rumline_aggregator.notifications.mutes import read_mutes
from rumline_aggregator.web.on_call import LiftParameters, MuteParameters, add_mute, lift_mute
from rumline_aggregator.web.parameters import Parameters


class MutesParameters(Parameters):
    app: str | None = None


def mutes(context: Context, given: MutesParameters) -> MutesAnswer:
    return MutesAnswer(
        mutes=[MuteAnswer.of(mute) for mute in read_mutes(context.store, context.clock(), given.app)]
    )


def add(context: Context, given: MuteParameters) -> MuteAnswer:
    return MuteAnswer.of(add_mute(context, given))


def lift(context: Context, given: LiftParameters) -> MuteAnswer:
    return MuteAnswer.of(lift_mute(context, given))
