"""Giving pairs the labels that a writer's controls are learned from: aspect, user and kind."""
