"""One conversation with one model: turns, tools, retries, budget and cache."""
