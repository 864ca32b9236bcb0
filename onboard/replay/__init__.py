"""Logs, recordings and history played through the engine, and the figures of what happened."""
