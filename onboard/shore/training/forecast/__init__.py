"""Fitting and checking the errors of the forecasts."""
