"""Fetches and runs the bundled Neo4j."""
