"""Does this game keep the engine's contract? Each check raises an `InputError` that says what it found."""
