"""The language server: the Language Server Protocol on one side, and `editing` on the other."""
