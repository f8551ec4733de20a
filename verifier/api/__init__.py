"""The functions that `verifier` offers to other programs, one module for each job. docs/api.md is their manual."""
