"""A client of the public API, for the command line, the runner and the example worker."""

from piyaz_gql.client.failures import ExitCode, Failure, Refused, Unavailable
from piyaz_gql.client.lease import Lease
from piyaz_gql.client.local_servers import private_folders
from piyaz_gql.client.requests import PAGE, PAGE_INFO, Client, Json
from piyaz_gql.client.run_tokens import read_only_token

__all__ = [
    "PAGE",
    "PAGE_INFO",
    "Client",
    "ExitCode",
    "Failure",
    "Json",
    "Lease",
    "Refused",
    "Unavailable",
    "private_folders",
    "read_only_token",
]
