"""Scans: dense clouds of points or Gaussian splats, read and made into surfaces."""

from sbsr.inputs.clouds.files import CLOUD_SUFFIXES, holds_scan, read_cloud

__all__ = ["CLOUD_SUFFIXES", "holds_scan", "read_cloud"]
