"""ParalinGPT: examples, models, training and scores."""
