# The defaults of `source: neurosynth`. With 14,000 maps, the other models take days.
models: [ridge]
splits: [study]
