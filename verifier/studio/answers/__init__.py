"""The answers to the calls that need a game. They know nothing of the server, and run in a worker process."""
