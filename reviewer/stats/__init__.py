"""What the reviews of many pull requests came to."""
