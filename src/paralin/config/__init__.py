"""The typed study file. Every default has its home here."""
