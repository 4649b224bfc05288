"""The REST API and MCP."""
