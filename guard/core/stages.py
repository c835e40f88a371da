"""The git hooks that guard takes part in."""

CHECK_HOOKS = ("pre-commit", "pre-merge-commit", "pre-applypatch", "pre-push")
REINDEX_HOOKS = ("post-checkout", "post-merge", "post-rewrite")
