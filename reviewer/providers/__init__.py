"""One adapter per SDK, behind one protocol."""
