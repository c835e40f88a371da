"""Small edits to files of the user's, which can be shown before they are made."""
