"""No anticipation: each sentence is translated once it has ended."""

from taf_engine.policies.policy import Policy

POLICY = Policy(decide=None, futures="unused")
