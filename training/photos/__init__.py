"""Real photos from public sources: hands with model-made labels, and backgrounds."""

from training.photos.store import Photo, background_paths, balanced_chances, load_photos

__all__ = ["Photo", "background_paths", "balanced_chances", "load_photos"]
