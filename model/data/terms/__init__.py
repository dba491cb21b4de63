"""Terms: small formulas over the columns, from the text that is typed to the features that are trained."""
