import numpy as np
from sklearn.linear_model import Ridge

from lexchoice.models.french import evidence


def test_ridge_and_its_leave_one_out_predictions_match_scikit_learn():
    generator = np.random.default_rng(0)
    inputs, weights = generator.normal(size=(12, 20)), generator.random(12) / 999
    outputs = generator.normal(size=(12, 3))
    coefficients, held_out = evidence.fit_ridge(inputs, outputs, weights)
    reference = Ridge(evidence.RIDGE_PENALTY, fit_intercept=False)
    np.testing.assert_allclose(coefficients.T, reference.fit(inputs, outputs, weights).coef_)
    reference.fit(inputs[1:], outputs[1:], weights[1:])
    np.testing.assert_allclose(held_out[0], reference.predict(inputs[:1])[0])
