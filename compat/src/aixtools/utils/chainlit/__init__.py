"""Showing an agent in a Chainlit app. Importing these does not import Chainlit."""
