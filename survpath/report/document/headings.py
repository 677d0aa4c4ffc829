"""The headings that every report has. The checklist points to them."""

OPENING = PATIENTS, THE_MAP = ("Patients", "The map")
CLOSING = METHODS, REPRODUCTION, CHECKLIST = ("Methods", "Data and reproduction", "TRIPOD+AI checklist")

# Within the methods.
COHORT = "Patients, outcome and predictors"
MAP = "Making the map"
QUESTIONS = "Hazard ratios and comparisons"
CHECKS = "Validation"
FOR_THE_AUTHORS = "For the authors"
