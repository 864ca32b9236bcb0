"""Works out a ferry's route and handling from the history of her and her sisters."""
