"""Splits, scores, paired tests and verdicts, shared by both studies."""
