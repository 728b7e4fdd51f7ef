"""Phone boundaries from the Montreal Forced Aligner or from given TextGrids."""
