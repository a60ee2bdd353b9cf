"""`taf listen`: a microphone, with no window."""

from app.cli.caption import also_read, caption, check_paths
from app.cli.terminal import open_terminal
from app.devices.microphone import find_input
from app.outputs.output import Plan
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.inputs.capture import Capture
from taf_engine.models.loader import Loader
from taf_engine.options import Options


def listen(options: Options, name: str, plan: Plan, port: int | None, share: bool) -> int:
    with open_terminal(plan, port, share) as terminal:
        check_paths(plan, also_read(options))
        source = AudioInput(Capture(find_input, name))
        caption(options, source, plan, terminal, Loader(), endless=True)
    return 0
