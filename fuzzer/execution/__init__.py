"""Runs cases under limits and in a sandbox. An executor combines a transport with an encoding of cases."""
