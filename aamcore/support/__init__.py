"""What every tier needs: errors, progress, safe writes, versioned files, and work on all cores."""
