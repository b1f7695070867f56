"""The verbs of `Workspace`, one module a topic.

Methods import what they need when they run, which is what lets a cold `recall` answer in under a second.
"""
