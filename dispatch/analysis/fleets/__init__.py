"""How work spreads: over MultiKueue workers, Karmada members and the teams of a queue, and at what cost."""
