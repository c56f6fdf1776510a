"""Loads and saves what is known of a pull request. It applies no rule."""
