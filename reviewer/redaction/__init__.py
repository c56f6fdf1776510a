"""What may leave the machine: masks for secrets, and the files that are never sent."""
