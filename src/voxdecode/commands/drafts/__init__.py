"""Guess a config from a folder of data, for `voxdecode init`."""
