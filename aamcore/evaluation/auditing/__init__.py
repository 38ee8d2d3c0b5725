"""Finding faulty labels, by what the other labels and the images say of each."""
