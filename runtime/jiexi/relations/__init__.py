"""Relation classification: which relation holds between two spans of a sentence."""
