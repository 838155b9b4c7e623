"""The page in a browser, against a real `sbsr serve`. Being a package, its tests share one Chromium."""
