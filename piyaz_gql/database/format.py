"""The format of the stored data. `serve` needs it before the driver is imported."""

from itertools import groupby

from piyaz_gql.database.statements import migration_names

MIGRATIONS = {int(n): list(names) for n, names in groupby(migration_names(), lambda s: s[:4])}
FORMAT = max(MIGRATIONS)
