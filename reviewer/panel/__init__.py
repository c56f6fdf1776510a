"""Who is asked what: the reviewers, the validator and the static reviewer."""
