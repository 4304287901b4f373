"""What works with the clients and stores of a2a-sdk."""
