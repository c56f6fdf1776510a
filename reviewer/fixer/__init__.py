"""The writer and the fixer: agents that edit a scratch copy, each with no memory of any other stage."""
