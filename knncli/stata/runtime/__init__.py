"""What runs a script: the workspace, the interpreter and the console."""
