"""Where the table is, in a text file or in a sheet."""
