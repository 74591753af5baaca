"""The window network of Zheng, Chen and Xu (2013)."""
