"""A real table as columns that a model can learn, and a model's rows as such a table again."""
