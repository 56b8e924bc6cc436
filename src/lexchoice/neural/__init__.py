"""Pretrained encoders and translators, made fast on a CPU."""
