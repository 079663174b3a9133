"""What the tests share: real server processes, and a client of the public API."""
