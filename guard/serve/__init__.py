"""The library over MCP and HTTP. Neither can change a skill, or read any file but an indexed SKILL.md."""
