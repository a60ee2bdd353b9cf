"""Language models, which imagine futures."""
