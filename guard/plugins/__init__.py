"""The plugins guard: manifests, marketplaces, hooks, agents and commands."""
