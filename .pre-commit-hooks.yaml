- id: consensus-review
  name: Consensus Review
  description: Several models review what you are about to commit or push.
  entry: reviewer run --staged
  language: python
  stages: [pre-commit, pre-push]
  pass_filenames: false
  always_run: true # also for a commit that only deletes files
  verbose: true # a pass can come with warnings, and with findings that do not block
  minimum_pre_commit_version: "3.2.0"
