"""The templates that every report is built on, and a replay's report and table."""
