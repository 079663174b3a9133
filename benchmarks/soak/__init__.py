"""Mixed load on a server that keeps being killed, then a count of what survived."""
