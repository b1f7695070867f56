"""The copywriter's networks: their layers, training and decoding."""
