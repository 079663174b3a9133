"""Reading all that a document is made from."""
