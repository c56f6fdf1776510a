"""What a reviewer needs beyond the diff: surrounding code, frameworks and conventions."""
