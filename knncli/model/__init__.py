"""Fitted models: the bridge between named variables and the engine's arrays."""
