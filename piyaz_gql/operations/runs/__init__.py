"""Stored runs and runners. They have a lock of their own, and raise no revision."""
