"""The library over MCP and HTTP. Neither can change a skill, or give out any file but an indexed SKILL.md."""
