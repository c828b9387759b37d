"""One module for each network and configuration; each names its `Task` class `TASK`."""
