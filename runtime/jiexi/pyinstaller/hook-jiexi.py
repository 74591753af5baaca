from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("jiexi") + collect_data_files("jiexi_models")
hiddenimports = ["bz2", "gzip", "lzma"]
