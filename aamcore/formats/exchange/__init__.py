"""Other tools' annotation files. A format is one module here and one row in `registry.FORMATS`."""
