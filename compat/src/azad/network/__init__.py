"""What is sent over the network."""
