"""Length of survival: what a patient is shown, and the study of regressors behind it."""
