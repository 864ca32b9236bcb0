"""ferrypilot: crossing advice for a ferry's bridge. It advises; it never steers."""
