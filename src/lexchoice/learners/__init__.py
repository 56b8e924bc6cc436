"""scikit-learn estimators for sparse binary features. They are independent of both studies."""

from lexchoice.learners.c45 import C45Tree
from lexchoice.learners.chi_square import ChiSquareSelector
from lexchoice.learners.naive_bayes import KernelNaiveBayes

__all__ = ["C45Tree", "ChiSquareSelector", "KernelNaiveBayes"]
