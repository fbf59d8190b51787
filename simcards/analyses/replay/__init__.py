"""Single games told move by move, and the checking of records."""
