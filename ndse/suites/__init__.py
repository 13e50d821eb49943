"""Making many datasets into one folder, in parallel and resumably, and reading and checking that folder."""
