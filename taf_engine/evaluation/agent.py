"""The engine as a SimulEval agent, from text to text."""

from argparse import ArgumentParser, Namespace

from simuleval.agents import TextToTextAgent
from simuleval.agents.actions import Action, ReadAction, WriteAction

from taf_engine.errors import TafError
from taf_engine.evaluation.run import Simulation
from taf_engine.evaluation.settings import points
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.text.words import joined, words_of


class Agent(TextToTextAgent):  # type: ignore[misc]
    def __init__(self, args: Namespace) -> None:
        point, *others = points(args.taf, Options())
        if others:
            raise TafError("--taf takes one value for each setting.")
        self._simulation = Simulation(point.options, Loader().load(point.options))
        super().__init__(args)

    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        parser.add_argument(
            "--taf", default="", help='options without their dashes, as in "to=fr policy=taf"'
        )

    def reset(self) -> None:
        super().reset()
        self._read = 0

    def policy(self) -> Action:
        words = self.states.source[self._read :]
        self._read = len(self.states.source)
        last = self.states.source_finished
        text = self._simulation.feed(words_of(joined(words)), last).strip()
        return WriteAction(text, finished=last) if text or last else ReadAction()
