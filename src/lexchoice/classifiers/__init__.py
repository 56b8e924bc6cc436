"""Guo & Zhong 2005: the classifier that a Chinese noun takes."""
