"""What a run means: its formula, figures, verdict, advice and predictions."""
