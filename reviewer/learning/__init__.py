"""`reviewer learn`: proposes `false_positives` entries from the findings that people have set aside."""
