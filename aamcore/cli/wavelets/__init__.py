"""`aamc wavelets`: Gabor wavelet networks."""
