"""Reports the runner's runs and its own state to the server, without ever holding up its work."""

from piyaz_gql.runner.records.recorder import Recorder
from piyaz_gql.runner.records.run_record import RunRecord

__all__ = ["Recorder", "RunRecord"]
