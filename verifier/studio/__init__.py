"""The back end of `ruleproof studio`. The page itself is in `studio/` at the top of the repository.

The page and the back end speak through one channel, whose messages are in `messages`. The server keeps the files and
never loads a game. Whatever needs a game is worked out by `answers`, in a worker process that can be ended at any time.
"""
