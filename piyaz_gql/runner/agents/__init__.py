"""Starts an agent, reads what it prints, and decides when the next one may start."""

from piyaz_gql.runner.agents.caps import Budget, next_time
from piyaz_gql.runner.agents.notifier import Notifier
from piyaz_gql.runner.agents.own_command import reported_usage
from piyaz_gql.runner.agents.pauses import Pauses, Turn
from piyaz_gql.runner.agents.results import AgentResult, Stop, Usage
from piyaz_gql.runner.agents.running import command_of, run_agent

__all__ = [
    "AgentResult",
    "Budget",
    "Notifier",
    "Pauses",
    "Stop",
    "Turn",
    "Usage",
    "command_of",
    "next_time",
    "reported_usage",
    "run_agent",
]
