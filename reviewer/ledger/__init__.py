"""The ledger of bypasses and dismissals."""
