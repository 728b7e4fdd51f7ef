"""`paralin check`: what a study will meet, found before any compute. It imports no torch and writes nothing."""
