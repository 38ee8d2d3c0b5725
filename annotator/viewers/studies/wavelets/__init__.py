"""The page for wavelet subspace tracking."""
