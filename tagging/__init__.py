"""From expert copy to tags: cleaning, new words, tag2tag, tag vectors and trends."""
