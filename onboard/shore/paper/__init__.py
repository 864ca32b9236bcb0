"""The method of the ferry paper as it was published, to set beside the adviser."""
