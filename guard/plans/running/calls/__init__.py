"""Starting adapters and checks, so that nothing that they start outlives them."""
