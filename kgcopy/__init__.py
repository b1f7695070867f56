"""Knowledge-based copywriting, tag mining and product recall for Chinese e-commerce."""
