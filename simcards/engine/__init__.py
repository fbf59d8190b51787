"""The loops that deal and play any game. Except for `kernel`, these modules are rules, and only ever run compiled."""
