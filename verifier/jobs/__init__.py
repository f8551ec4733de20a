"""Running many jobs at once. Nothing here knows what a job is about, or judges its result.

pool        hands the jobs out, and gives their results in order
worker      one worker process
cluster     the same on a Dask cluster
"""
