"""Where the guide puts a strategy of your own."""
