"""Gradient descent.

Read these four first, in this order:

    trainer.py      the loop: for each epoch and each batch, take the gradient and step against it
    objective.py    the gradient: every row's error times its features, added up and divided by n
    losses.py       what a row's error is
    optimizers.py   what a step is

Training starts from small random weights, on features that are standardised to a mean of 0 and a deviation of 1. One
epoch by hand, from w = b = 0 at the rate 0.1, for two rows with z = (−1, 1) and y = (2, 6):

    predict     ŷ = w·z + b                 (0, 0)
    error       e = ŷ − y                   (−2, −6)
    gradient    ∂J/∂w = Σe·z / n            (2 − 6) / 2 = −2
                ∂J/∂b = Σe / n              (−2 − 6) / 2 = −4
    update      w ← w − 0.1 × (−2) = 0.2    b ← b − 0.1 × (−4) = 0.4

The rest prepares a run (`settings`, `problem`, `scaling`, `plan`), records it (`run`, `history`, `stopping`), judges it
against the exact answer (`optimum`, `convergence`) and makes it fast (`least_squares`, `moments`).
"""
