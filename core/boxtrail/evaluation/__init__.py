"""Scoring trackers by the OTB, VOT2015 and ALOV protocols."""
