"""`paralin check`: what a study will meet, before any compute. It imports no torch and writes nothing."""
