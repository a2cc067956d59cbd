"""The Canadian Election Studies, read through one codebook a year."""
