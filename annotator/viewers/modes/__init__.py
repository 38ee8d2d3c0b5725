"""The Modes view: what the model has learnt."""
