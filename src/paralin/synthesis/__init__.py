"""Synthetic emotional speech from eSpeak NG, for the demo and the tests."""
