"""The operations, a module for each noun. Every front end is a thin layer over these."""
