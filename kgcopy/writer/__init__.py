"""The copywriter: networks, training, decoding and the guard."""
