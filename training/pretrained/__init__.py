"""MediaPipe's networks: where the trunks start from, and what labels the real photos."""
