"""The experiments of Eitz et al. 2012, on a folder of benchmark data: `python -m sbsr.research`."""
