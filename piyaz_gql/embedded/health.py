"""Asks a running Neo4j whether its database serves, and if not, whether waiting can help."""

from typing import Any

from neo4j import GraphDatabase
from neo4j.exceptions import AuthError, DatabaseError, DriverError, Neo4jError


class Health:
    def __init__(self, uri: str, username: str, password: str, database: str) -> None:
        self._driver = GraphDatabase.driver(uri, auth=(username, password))
        self._database = database
        self.refuses_login = False

    def close(self) -> None:
        self._driver.close()

    def answers(self) -> bool:
        try:
            self._values(self._database, "RETURN 1")
        except (DriverError, Neo4jError) as error:
            self.refuses_login = isinstance(error, AuthError)
            return False
        return True

    def failure(self) -> str | None:
        """Why only a restart can help. One that is starting or recovering has no failure."""
        if self.answers():
            return None
        try:
            messages = self._values("system", "SHOW DATABASES YIELD statusMessage")
        except DatabaseError as error:  # the system database has failed too
            messages = [error.message]
        except (DriverError, Neo4jError):
            return None
        return next((message.rstrip(".") for message in messages if message), None)

    def _values(self, database: str, query: Any) -> list[Any]:
        with self._driver.session(database=database) as session:
            return session.run(query).value()
