"""Catalogs: tables of skills in Markdown files."""
