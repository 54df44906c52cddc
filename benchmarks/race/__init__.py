"""Each workload beside its peer in R or scikit-learn, on the same inputs."""
