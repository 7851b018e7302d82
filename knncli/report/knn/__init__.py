"""The tables of discrim and knnregress, and of what follows them."""
