"""Frunza & Inkpen 2006: the sense of a French partial cognate."""
