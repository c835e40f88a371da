"""The only code that runs git: snapshots of files, and what changed between them."""
