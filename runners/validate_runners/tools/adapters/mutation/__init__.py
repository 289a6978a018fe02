"""Mutation testers, which give `mutation_score`."""
