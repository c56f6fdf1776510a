"""Each vendor's side of the wire."""
