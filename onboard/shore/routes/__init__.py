"""The company's tracks, to and from the route files of chart systems."""
