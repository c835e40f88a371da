"""lefthook, which takes over the hook of each stage in its config whenever that config changes."""
