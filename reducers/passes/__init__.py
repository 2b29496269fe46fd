"""Passes propose smaller cases, the largest reduction first. No pass knows how a case is run or tested."""
