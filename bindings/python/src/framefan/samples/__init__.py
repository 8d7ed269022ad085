"""Each opens N views in one window: `python -m framefan.samples.qt nebula --windows 20 --size 480x270`."""
