"""Asking the models: dispatch, retries, budget, cache, reply checking and the validator."""
