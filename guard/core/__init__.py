"""Foundations that know nothing of skills, plans or git."""
