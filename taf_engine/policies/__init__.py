"""Policies decide how much of an open sentence's translation is safe to commit.

A policy is a generator. It yields the words to commit, then None, then the words that it would
bet on next. It decodes only as far as it is asked, which is what lets a step stop early.
"""

from taf_engine.options import Options
from taf_engine.policies.alignatt import alignatt
from taf_engine.policies.anchored import anchored_vote
from taf_engine.policies.step import Policy
from taf_engine.policies.taf import paper_vote


def policy_for(options: Options) -> Policy:
    if not options.votes:
        return alignatt
    return paper_vote if options.policy == "taf" else anchored_vote
