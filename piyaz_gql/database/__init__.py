"""The driver, the named statements, the one write transaction and the migrations."""
