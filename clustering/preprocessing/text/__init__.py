"""Texts to term counts, and term counts to LSA vectors."""
