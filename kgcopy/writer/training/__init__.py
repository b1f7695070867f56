"""From pairs to a trained writer."""
