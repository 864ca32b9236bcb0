"""Simulation, training, evaluation, reports and the test bed. The daemon never imports it."""
