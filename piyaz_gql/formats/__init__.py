"""Task files and our own archive, read into plain records. No database."""
