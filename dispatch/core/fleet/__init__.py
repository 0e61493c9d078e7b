"""Work across clusters: MultiKueue and Karmada."""
