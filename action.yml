name: Consensus Review
description: AI code review that can be a required check. Several models review, and a rule that you can check decides.
branding:
  icon: check-circle
  color: green

inputs:
  anthropic_api_key:
    description: The key for Anthropic's models.
  openai_api_key:
    description: The key for OpenAI's models.
  gemini_api_key:
    description: The key for Google's Gemini models.
  github_token:
    description: The token that fetches the code and posts the status and comments.
    default: ${{ github.token }}
  config_token:
    description: The token that reads a private repository which the config extends. By default `github_token`.
  config:
    description: The config's path on the base branch. By default `.github/reviewer/config.yaml`, if it exists.
  pr_number:
    description: The pull request to review, where the event names none, as on `workflow_dispatch`.
  spec:
    description: The path, on the base branch, of a spec whose acceptance criteria the change must meet.
  cache_dir:
    description: A folder in the workspace in which to keep the models' replies, for `actions/cache`.
  fresh:
    description: With `true`, ask the models again even where their replies are cached.
    default: "false"
  max_cost_usd:
    description: The most that this run may spend, in place of `budget.max_cost_usd`.
  fix:
    description: "Whether to propose a patch for P0 and P1 findings: `off`, `auto` (for large or sensitive changes) or `always`."
    default: "off"
  bypass_reason:
    description: On `workflow_dispatch`, bypass the check for 24 hours for this reason, and review nothing.

outputs:
  outcome:
    description: "`pass`, `blocked`, `incomplete` or `bypassed`."
  score:
    description: The Consensus Score, from 0 to 10. Empty when no reviewer answered.
  tier:
    description: "`informational`, `moderate`, `important` or `critical`. Empty when there is no score."
  findings_count:
    description: The number of standing findings.
  escalate:
    description: "`true` when the block is in the critical tier, else `false`."
  head_sha:
    description: The commit that was reviewed. After a re-run it may be newer than the one in the event.
  report_path:
    description: The JSON report, relative to the workspace.
  sarif_path:
    description: The findings as SARIF 2.1.0, relative to the workspace.
  patch_path:
    description: The proposed patch, relative to the workspace. Empty when there is none.

runs:
  using: docker
  image: Dockerfile
