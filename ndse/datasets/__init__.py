"""Where data comes from, and its preprocessing: files, bundled data, reference vectors and OpenML."""
