"""Tests of the shop package."""
