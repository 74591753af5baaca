"""Other libraries' interfaces, over jiexi's models: `from jiexi.compat import jieba`."""
