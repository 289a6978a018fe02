"""The judge stage: results and the diff in, cited findings out."""
