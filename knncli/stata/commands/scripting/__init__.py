"""Commands that steer a script."""
