"""The old name of `last_import`."""

from piyaz_gql.formats.last_import import LastImport as Said
from piyaz_gql.formats.last_import import digest

__all__ = ["Said", "digest"]
