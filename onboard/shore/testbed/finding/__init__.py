"""Finding situations in a history, among the vessels and the chart."""
