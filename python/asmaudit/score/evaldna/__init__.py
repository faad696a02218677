"""EvalDNA (MacDonald and Lee, 2021), and the parts of REAPR (Hunt and others, 2013) that it rests on."""
