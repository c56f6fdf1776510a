# Consensus Review reads this file from the base branch, so a change takes effect once it is merged.
# `reviewer doctor` checks it. Remove any reviewer whose key you do not have.
reviewers:
{reviewers}

# Files that no model sees, as gitignore patterns. Lock files and vendored and generated code are skipped anyway.
exclude: []
