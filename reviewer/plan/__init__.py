"""What is sent to the models: file selection, redaction, chunks and prompts."""
