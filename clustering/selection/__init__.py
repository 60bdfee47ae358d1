"""Validation and automatic choices: modality, columns, metric, scaling, algorithm and k."""
