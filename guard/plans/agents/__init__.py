"""Adapters that have Claude Code or Codex do a task, or review one."""
