"""`reviewer eval`: measures a panel on changes whose bugs are known."""
