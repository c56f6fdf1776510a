"""From replies to a verdict: the Chairman, the score and the gate. Pure and independent of order."""
