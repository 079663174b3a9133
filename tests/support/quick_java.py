"""A JVM that starts in half the time, and is slower only under a load that no test has.

Run as a script, it is `piyaz-gql` with such a JVM.
"""

import sys

from piyaz_gql.embedded import neo4j

COMMAND = [sys.executable, "-P", __file__]


def use_quick_java():
    kept = [option for option in neo4j.JVM_OPTIONS if "GC" not in option and "Tiered" not in option]
    neo4j.JVM_OPTIONS[:] = [*kept, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


if __name__ == "__main__":
    from piyaz_gql.cli import main

    use_quick_java()
    main()
