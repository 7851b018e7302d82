"""The core: an exact index of rows, and all that is made of their neighbours."""
