"""Final decoders: fitted to all samples, saved, mapped and applied to new maps."""
