# Consensus Review reads this file from the base branch, so a change takes effect once it is merged.
# `reviewer doctor` checks it, and `reviewer config` prints the settings in force.

# To build on a policy that several repositories share, name it here, pinned to a tag or a commit:
# extends: your-org/review-policy@v1

# Remove any reviewer whose key you do not have. With `extends`, this list replaces the policy's.
reviewers:
{reviewers}

# Files that no model sees, as gitignore patterns. Lock files and vendored and generated code are skipped anyway.
exclude: []
{advisory}
# In a team of two or more, keep authors from setting aside a block on their own pull request:
# github:
#   overrides:
#     allow_author: false
