"""What every stage leans on. It imports none of them."""
