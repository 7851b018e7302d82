"""The command line. Whatever tunes the whole process belongs here, and nowhere else."""
