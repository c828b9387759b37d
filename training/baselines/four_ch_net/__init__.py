"""4CHNet and LocSeg as published: their data, and the paper's comparisons."""
