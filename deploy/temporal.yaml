# Temporal's dynamic configuration. The server needs the file, and the fleet needs nothing in it.
{}
