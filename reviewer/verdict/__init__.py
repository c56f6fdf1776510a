"""What the findings mean for the merge: carried blocks, dismissals, bypass, score and gate."""
