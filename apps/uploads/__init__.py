"""The import of any kind of table: upload, mapping, preview and confirmation."""
