"""Detects wrong results by comparing what a program computes before and after a pipeline."""
