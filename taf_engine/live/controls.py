"""How an operator steers a run."""

import queue
import threading
from dataclasses import dataclass, field

from taf_engine.options import Options


@dataclass(frozen=True)
class Controls:
    """Any thread may use these."""

    stop: threading.Event = field(default_factory=threading.Event)
    """What has been heard is still translated."""
    paused: threading.Event = field(default_factory=threading.Event)
    requests: queue.SimpleQueue[Options | int] = field(default_factory=queue.SimpleQueue)
    """Options to go on with, or the number of a sentence to withdraw."""
