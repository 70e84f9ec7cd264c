"""What only training needs: the schedule, the optimizer, recovery, and adapting an archive."""
