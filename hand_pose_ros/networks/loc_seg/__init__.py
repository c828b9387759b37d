"""LocSeg, the localisation and segmentation network of Dai et al."""
