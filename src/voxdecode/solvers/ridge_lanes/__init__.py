"""The ridge classifier in many neighbourhoods at once: each is one lane of every vector."""
