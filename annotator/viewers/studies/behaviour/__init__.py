"""The page for learnt behaviour."""
