"""What copy may not say: unsupported claims, forbidden words, promotions and stutters. None of it needs torch."""
