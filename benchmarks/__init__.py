"""What a review costs, beside PR-Agent. See docs/performance.md."""
