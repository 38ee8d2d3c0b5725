"""A set on the disk: its lock, its ASF, project and table files, and the workspace whose journal keeps them whole."""
