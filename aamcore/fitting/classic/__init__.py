"""The search of Cootes, Edwards and Taylor (1998), with Stegmann's measures, fine tuning and initialisation."""
