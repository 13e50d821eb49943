"""Self-contained HTML reports. `page` and `figures` serve them all, and each has a module and a template."""
