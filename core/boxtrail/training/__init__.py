"""Offline learning: CD-CNN's heads, and BranchOut's multi-domain pretraining."""
