"""The relation classifier of Liang, Xu and Zhao (2017)."""
