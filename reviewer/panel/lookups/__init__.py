"""The read-only tools with which reviewers and the validator look at the repository."""
