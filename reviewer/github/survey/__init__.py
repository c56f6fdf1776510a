"""Reads what is stored on many pull requests at once, in few requests. It writes nothing."""
