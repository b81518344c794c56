"""What leaves a project: exports, splits, the frozen test set and its report."""
