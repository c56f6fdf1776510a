"""The change under review: its diff and its files, from git objects or a patch."""
