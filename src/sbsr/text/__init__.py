"""Matching a user's words with the names of files and of categories."""
